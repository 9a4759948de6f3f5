"""From text to an outline: parse, match, nest, fold."""

from pruner.outline import grammar as grammars
from pruner.outline.captures import Captures
from pruner.outline.folds import Folder
from pruner.outline.languages import Language, dialect_of
from pruner.outline.lines import Lines
from pruner.outline.model import Import, Outline
from pruner.outline.references import attach
from pruner.outline.scopes import Scopes
from pruner.outline.symbols import Leading, finish


def build(text: str, language: Language, *, references: bool) -> Outline:
    language = dialect_of(language, text)
    lines = Lines(text.encode(errors="replace"))
    grammar = grammars.load(language, references)
    deadline = grammars.Deadline(len(lines.data))
    root = grammar.parse(lines.data, deadline)
    captures = Captures(grammar, lines)
    captures.add(grammar.matches(root, deadline))

    scopes = Scopes(captures, lines, language)
    leading = Leading(captures, lines)
    leading.extend(scopes.definitions, lines)
    attach(scopes.definitions, captures, lines, language)
    symbols = finish(scopes.definitions, captures, lines, language)

    pinned = scopes.pinned + [(each.lead, each.end) for each in scopes.definitions]
    folder = Folder(lines, pinned, leading.comments)
    for region in scopes.regions:
        if not region.node.has_error:
            folder.fold_region(region)
    sole = {node.start_byte for node in captures.nodes["members"] if node.named_child_count == 1}
    folder.fold_docs(captures.nodes["doc"], sole)
    folder.fold_comments()
    imports = tuple(
        Import(lines.row(node.start_byte) + 1, lines.last_row(node.end_byte) + 1, lines.text(*node.byte_range).strip())
        for node in scopes.imports
    )
    return Outline(language.name, tuple(symbols), folder.folds(), imports, root.has_error)
