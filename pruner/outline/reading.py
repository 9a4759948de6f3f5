"""From bytes to captures, going round whatever breaks the parse."""

from typing import NamedTuple

from tree_sitter import Node

from pruner.outline import recovery
from pruner.outline.captures import Captures
from pruner.outline.grammar import Deadline, Grammar, load
from pruner.outline.indentation import levels
from pruner.outline.languages import Language
from pruner.outline.lines import Lines


class Job(NamedTuple):
    references: bool
    recover: bool
    deadline: Deadline


def read(lines: Lines, language: Language, job: Job) -> Captures:
    references, recover, deadline = job
    if language.grammar == "regex":
        from pruner.outline.scanning import scan

        return scan(lines, language, deadline)
    grammar = load(language, references)
    captures = Captures(grammar, lines)
    data = recovery.blank(lines.data, language.ignore) if language.ignore else lines.data
    tree = grammar.parse(data, deadline)
    root = tree.root_node
    captures.has_error = root.has_error
    if root.has_error and recover:
        quiet = Lines(recovery.blank(data, (recovery.CONFLICT_MARKER, *language.ignore_on_error)))
        root = root if quiet.data == data else grammar.reparse(tree, Lines(data), quiet, deadline).root_node
        if recovery.is_broken(root, language):
            root = _read_around_damage(root, lines, quiet, language, grammar, captures, deadline)
    captures.add(grammar.matches(root, deadline), root)
    captures.finish()
    return captures


def _read_around_damage(
    root: Node, lines: Lines, quiet: Lines, language: Language, grammar: Grammar, into: Captures, deadline: Deadline
) -> Node:
    """Capture the damaged lines, and give a parse of the rest."""
    depths = levels(lines, quiet, root, language, deadline)
    # The first parse is a hint that spares most of the search, but it can mislead.
    for hint in (root, None):
        damage = recovery.Search(hint, quiet, depths, grammar, language, deadline).damage
        root = grammar.parse(recovery.without(quiet, damage, language.filler), deadline).root_node
        if not _has_wide_error(root, lines):
            break
    for each in damage:
        _read_damage(each, quiet, grammar, into, deadline)
    return root


def _has_wide_error(root: Node, lines: Lines) -> bool:
    """Whether an error takes in several lines, or leaves something open."""
    nodes = [root] if root.has_error else []
    while nodes:
        node = nodes.pop()
        if node.is_error and lines.row(node.end_byte) - lines.row(node.start_byte) > 3:
            return True
        if node.is_missing and node.end_byte >= root.end_byte - 1:
            return True
        nodes += (child for child in node.children if child.has_error)
    return False


def _read_damage(damage: recovery.Damage, lines: Lines, grammar: Grammar, into: Captures, deadline: Deadline) -> None:
    """Parse damaged lines alone, where the parser's guesses cannot reach their neighbours."""
    before, text, after = lines.join(*damage.before), lines.join(damage.rows), lines.join(*damage.after)
    start = lines.starts[damage.rows.start]
    end = start + len(text)
    closers = b"}" * (text.count(b"{") - text.count(b"}")) if len(damage.rows) > 1 else b""
    tree = grammar.parse(before + text + closers + b"\n" + after, deadline, offset=start - len(before))
    root = tree.root_node_with_offset(start - len(before), (0, 0)) or tree.root_node

    def inside(nodes: list[Node]) -> bool:
        return all(start <= node.start_byte < end for node in nodes)

    matches = grammar.matches(root, deadline)
    into.add([match for match in matches if all(map(inside, match[1].values()))], root, limit=end - 1)
    head, _, rest = text.partition(b"\n")
    first = start + lines.indent(damage.rows.start)
    into.damage.append((first, end - 1, recovery.may_define(rest)))
    if rest and recovery.may_define(head.replace(b"=>", b"")):
        into.suspects.append((first, start + len(head)))
