"""From text to an outline: parse, match, nest, fold."""

from pruner.outline import clips, embedding
from pruner.outline.folds import Folder
from pruner.outline.grammar import Deadline
from pruner.outline.languages import Language, dialect_of, find_language
from pruner.outline.lines import Lines
from pruner.outline.model import Import, Outline
from pruner.outline.reading import Job, read
from pruner.outline.references import attach
from pruner.outline.scopes import Scopes
from pruner.outline.symbols import Leading, finish


def build(text: str, language: Language, *, references: bool, recover: bool) -> Outline:
    data = text.encode(errors="replace")
    job = Job(references, recover, Deadline(len(data)))
    found = _build(Lines(data), dialect_of(language, text), job, embeds=True)
    return found if recover or not found.has_error else found._replace(folds=(), clips=())


def _build(lines: Lines, language: Language, job: Job, *, embeds: bool) -> Outline:
    captures = read(lines, language, job)
    scopes = Scopes(captures, lines, language)
    leading = Leading(captures, lines)
    leading.extend(scopes.definitions, lines)
    attach(scopes.definitions, captures, lines, language)

    embedded = sorted(captures.embedded, reverse=True) if embeds else []
    guests = {extent: guest for _, extent, name in embedded if (guest := find_language(name))}
    pinned = [*scopes.pinned, *guests, *((each.lead, each.end) for each in scopes.definitions)]
    pinned.sort(key=lambda extent: (extent[0], -extent[1]))
    folder = Folder(lines, pinned, leading.comments, language)
    for region in scopes.regions:
        folder.fold_region(region)
    folder.fold_docs(captures.nodes["doc"], captures.nodes["members"])
    re_exports = {node.id for node in captures.nodes["keep"]}
    folder.fold_imports([node for node in scopes.imports if node.id not in re_exports])
    folder.fold_comments()

    found = Outline(
        language.name,
        symbols=finish(scopes.definitions, captures, lines, language),
        folds=folder.folds(),
        imports=tuple(_import(lines, *node.byte_range) for node in scopes.imports),
        has_error=captures.has_error,
        clips=clips.find(scopes.regions, lines, folder.hidden, [start for start, _ in pinned]),
    )
    parts = []
    for (start, end), guest in sorted(guests.items()):
        first, whole = embedding.whole_lines(lines, start, end)
        parts.append((first, _build(whole, guest, job, embeds=False)))
    return embedding.merge(found, parts) if parts else found


def _import(lines: Lines, start: int, end: int) -> Import:
    return Import(lines.row(start) + 1, lines.last_row(end) + 1, lines.text(start, end).strip())
