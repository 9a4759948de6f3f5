"""Code of another language inside a file, such as the script of a component."""

from operator import attrgetter

from pruner.outline.lines import Lines
from pruner.outline.model import Outline, Symbol


def whole_lines(lines: Lines, start: int, end: int) -> tuple[int, Lines]:
    """The first row that lies wholly in these bytes, and all such rows as a file of their own."""
    first = lines.row(start) + (not lines.opens_line(start))
    stop = lines.row(max(start, end - 1)) + lines.closes_line(end)
    return first, Lines(b"\n".join([*lines.lines[first:stop], b""]))


def merge(host: Outline, parts: list[tuple[int, Outline]]) -> Outline:
    """Add to `host` the outlines of its parts, each given with the number of lines above it."""
    folds, imports, clips = list(host.folds), list(host.imports), list(host.clips)
    symbols = list(host.symbols)
    for above, part in parts:
        folds += (each._replace(start=each.start + above, end=each.end + above) for each in part.folds)
        imports += (each._replace(start=each.start + above, end=each.end + above) for each in part.imports)
        clips += (each._replace(line=each.line + above) for each in part.clips)
        around = max((at for at, each in enumerate(host.symbols) if each.start <= above + 1 <= each.end), default=-1)
        symbols += [_moved(each, above, len(symbols), around) for each in part.symbols]
    order = sorted(range(len(symbols)), key=lambda at: symbols[at].start)
    place = {old: new for new, old in enumerate(order)} | {-1: -1}
    return Outline(
        host.language,
        tuple(symbols[at]._replace(parent=place[symbols[at].parent]) for at in order),
        tuple(sorted(folds, key=attrgetter("start"))),
        tuple(sorted(imports, key=attrgetter("start"))),
        host.has_error or any(part.has_error for _, part in parts),
        tuple(sorted(clips, key=attrgetter("line"))),
    )


def _moved(symbol: Symbol, above: int, first_index: int, around: int) -> Symbol:
    return symbol._replace(
        start=symbol.start + above,
        end=symbol.end + above,
        name_line=symbol.name_line + above,
        parent=around if symbol.parent < 0 else symbol.parent + first_index,
        doc=symbol.doc and (symbol.doc[0] + above, symbol.doc[1] + above),
    )
