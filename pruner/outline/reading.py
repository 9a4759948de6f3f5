"""From bytes to captures, going round whatever breaks the parse."""

from tree_sitter import Node, Range

from pruner.outline import recovery
from pruner.outline.captures import Captures
from pruner.outline.grammar import Deadline, Grammar, load
from pruner.outline.languages import Language
from pruner.outline.lines import Lines


def read(lines: Lines, language: Language, references: bool, deadline: Deadline) -> Captures:
    grammar = load(language, references)
    captures = Captures(grammar, lines)
    data = recovery.blank(lines.data, language.ignore) if language.ignore else lines.data
    root = grammar.parse(data, deadline)
    captures.has_error = root.has_error
    if root.has_error:
        noise = "|".join(filter(None, (recovery.CONFLICT_MARKER, language.ignore_on_error)))
        quiet = Lines(recovery.blank(data, noise))
        damage = recovery.Search(root, quiet, grammar, language, deadline).damage
        root = grammar.parse(recovery.without(quiet, damage, language.filler), deadline)
        for each in damage:
            _read_damage(each, quiet, grammar, captures, deadline)
    captures.add(grammar.matches(root, deadline))
    return captures


def _read_damage(damage: recovery.Damage, lines: Lines, grammar: Grammar, into: Captures, deadline: Deadline) -> None:
    """Parse damaged lines alone, where the parser's guesses cannot reach their neighbours."""
    ranges = [
        Range((rows.start, 0), (rows.stop, 0), lines.starts[rows.start], lines.starts[rows.stop])
        for rows in (*damage.before, damage.rows, *damage.after)
        if rows
    ]
    start, end = lines.starts[damage.rows.start], lines.starts[damage.rows.stop]

    def inside(nodes: list[Node]) -> bool:
        return all(start <= node.start_byte < end for node in nodes)

    matches = grammar.matches(grammar.parse(lines.data + b"\n", deadline, ranges), deadline)
    into.add([match for match in matches if all(map(inside, match[1].values()))], limit=end)
    into.damage.append((start + lines.indent(damage.rows.start), end - 1, damage.may_define))
