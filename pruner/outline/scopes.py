"""One pass in file order that finds what each captured node lies within."""

import re
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from tree_sitter import Node

from pruner.outline.captures import CALLABLES, VALUES, Captures, Definition
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

_NOT_OWNERS = CALLABLES | {"namespace", "section"}

# Among nodes of equal extent, the earlier role is the outer. A node with several roles takes the first.
_REGIONS = ("members", "keep", "attribute", "body", "value", "definition", "literal", "text", "block")
_ORDER = {role: order for order, role in enumerate(_REGIONS)} | {"block": _REGIONS.index("body")}
_FLAGS = ("export", "private", "private.section", "public.section", "doc", "import")

Place = Literal["open", "signature", "body", "kept"]


class Region(NamedTuple):
    """A node whose inner lines may be folded."""

    node: Node
    role: str
    in_body: bool
    definition: Definition | None


class _Scope(NamedTuple):
    end: int
    definition: Definition | None
    place: Place
    local: bool


class Scopes:
    def __init__(self, captures: Captures, lines: Lines, language: Language) -> None:
        self._lines = lines
        self._language = language
        self._fields: set[tuple[int, str]] = set()
        self._flagged_rows: set[tuple[str, int]] = set()
        self._last_damage = (0, 0, False)
        self.definitions: list[Definition] = []
        self.regions: list[Region] = []
        self.imports: list[Node] = []
        self.pinned = list(captures.suspects)  # bytes that no enclosing fold may hide
        stack = [_Scope(len(lines.data) + 1, None, "open", False)]
        for start, negated_end, _, role, item in _events(captures, lines):
            while stack[-1].end <= start:
                stack.pop()
            if role == "definition":
                inner = self._define(item, stack[-1])
            elif role == "damage":
                inner = self._damage(item, stack[-1])
            elif role in _FLAGS:
                inner = self._flag(role, item, stack[-1])
            else:
                inner = self._enter(role, item, -negated_end, stack[-1])
            if inner:
                stack.append(inner)

    def _enter(self, role: str, node: Node, end: int, scope: _Scope) -> _Scope | None:
        if role == "members":
            return _Scope(end, scope.definition, "open", False)
        if role in ("keep", "attribute"):
            return _Scope(end, scope.definition, "kept", scope.local)
        if role == "value":
            return _Scope(end, scope.definition, "body", True)
        if role == "body":
            self._offer(Region(node, role, True, scope.definition))
            return _Scope(end, scope.definition, "body", True)
        if scope.place in ("open", "body"):
            self._offer(Region(node, role, scope.place == "body", scope.definition))
        return None

    def _offer(self, region: Region) -> None:
        """In damaged lines the parser is guessing, and is only believed about a definition that it found there."""
        start, end, may_define = self._last_damage
        if region.node.start_byte < end:
            around = region.definition
            if not around or not start <= around.name_at < end or (may_define and region.node.has_error):
                return
            if around.kind not in CALLABLES and region.role in ("body", "block"):
                return
        self.regions.append(region)

    def _damage(self, damage: tuple[int, int, bool], scope: _Scope) -> _Scope | None:
        """Lines that do not parse are only hidden where they are surely statements of a function."""
        start, end, may_define = self._last_damage = damage
        if may_define or not (scope.local and scope.definition and scope.definition.kind in CALLABLES):
            self.pinned.append((start, end))
        return None

    def _flag(self, role: str, node: Node, scope: _Scope) -> _Scope | None:
        around = scope.definition
        if role == "import":
            self.imports.append(node)
            if not scope.local:
                self.pinned.append(node.byte_range)
                return _Scope(node.end_byte, around, "kept", False)
        elif role in ("export", "private"):
            if around and node.start_byte <= around.name_at:
                setattr(around, "exported" if role == "export" else "private", True)
            else:
                self._flagged_rows.add((role, self._lines.row(node.start_byte)))
            if role == "export":
                self.pinned.append(node.byte_range)
        elif around and role == "doc":
            around.doc = around.doc or (self._lines.row(node.start_byte), self._lines.last_row(node.end_byte))
        elif around:
            around.in_private_section = role == "private.section"
        return None

    def _define(self, definition: Definition, scope: _Scope) -> _Scope | None:
        parent, is_value = scope.definition, definition.kind in VALUES
        if definition.kind == "attribute":
            if not self._is_new_field(definition, parent):
                return None
            is_value = True
        elif scope.local if is_value else scope.place == "signature" and _is_alias(definition, parent):
            return None
        if parent and is_value and parent.kind in VALUES and definition.kind != "key" and definition.end >= parent.end:
            parent = parent.parent  # `a = b = 1` and `int a, b` define siblings
        is_member = not scope.local and (scope.place != "signature" or is_value or definition.kind in CALLABLES)
        self._adopt(definition, parent, is_member)
        if is_value:
            place = "open" if scope.place == "signature" else scope.place
            return _Scope(definition.end, definition, place, scope.local)
        return _Scope(definition.end, definition, "signature", False)

    def _adopt(self, definition: Definition, parent: Definition | None, is_member: bool) -> None:
        if parent and is_member and parent.kind not in _NOT_OWNERS:
            definition.owner = definition.owner or parent.name
        if definition.owner:
            definition.kind = {"function": "method", "variable": "field"}.get(definition.kind, definition.kind)
        if self._flagged_rows:
            row = self._lines.row(definition.start)
            if not parent or parent.start < self._lines.starts[row]:
                definition.exported = ("export", row) in self._flagged_rows
                definition.private = ("private", row) in self._flagged_rows
        if parent:
            definition.private |= parent.in_private_section
            definition.receiver = definition.receiver or parent.receiver
        definition.parent = parent
        definition.index = len(self.definitions)
        self.definitions.append(definition)

    def _is_new_field(self, attribute: Definition, function: Definition | None) -> bool:
        """An attribute is a field of its class where a constructor first sets it."""
        if not function or function.kind not in CALLABLES:
            return False
        key = (function.index, attribute.name)
        if key in self._fields or not re.fullmatch(self._language.constructors, function.name):
            return False
        self._fields.add(key)
        attribute.kind = "field"
        attribute.owner = function.owner or function.name
        return True


def _is_alias(inner: Definition, outer: Definition | None) -> bool:
    """`const f = function g() {}` defines one function."""
    if outer is None:
        return False
    is_alike = inner.kind == outer.kind or {inner.kind, outer.kind} == {"function", "method"}
    return is_alike and inner.start > outer.start and (inner.end == outer.end or inner.name == outer.name)


def _events(captures: Captures, lines: Lines) -> list[tuple[int, int, int, str, Any]]:
    events: list[tuple[int, int, int, str, Any]] = [
        (each.start, -each.end, _ORDER["definition"], "definition", each) for each in captures.definitions.values()
    ]
    seen = set()
    size = len(lines.data)
    for role in _REGIONS:
        for node in captures.nodes.get(role, ()):
            start, end = node.byte_range
            if start < min(end, size) and node.id not in seen:
                if role != "value":
                    seen.add(node.id)
                events.append((start, -end, _ORDER[role], role, node))
    for role in _FLAGS:
        events += [(node.start_byte, -node.end_byte, 9, role, node) for node in captures.nodes.get(role, ())]
    events += [(each[0], -each[1], _ORDER["value"], "damage", each) for each in captures.damage]
    events.sort(key=itemgetter(0, 1, 2))
    return events
