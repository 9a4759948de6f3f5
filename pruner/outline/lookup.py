"""Finding a symbol or a range from the way that a user writes it."""

import re
from collections.abc import Callable, Sequence

from pruner.outline.model import Span, Symbol


def split_target(target: str, exists: Callable[[str], bool]) -> tuple[str, str, Span | None]:
    """`FILE`, `FILE:Symbol` or `FILE:120-180` as a path, a name and a range. Paths and names may hold colons."""
    cuts = [len(target), *(match.start() for match in re.finditer(":", target[:5000]))]
    cut = next((cut for cut in cuts if cut and exists(target[:cut])), cuts[min(1, len(cuts) - 1)])
    path, rest = target[:cut], target[cut + 1 :]
    if numbers := re.fullmatch(r"L?([0-9]{1,9})(?:-L?([0-9]{1,9})|:[0-9]{1,9})?", rest):
        return path, "", (int(numbers[1]), int(numbers[2] or numbers[1]))
    return path, rest, None


def full_name(symbols: Sequence[Symbol], number: int) -> str:
    """`Outer.Inner.method`, or `Receiver.method` for one defined outside its type."""
    names = [symbols[number].name]
    while True:
        symbol = symbols[number]
        if symbol.owner and (symbol.parent < 0 or symbols[symbol.parent].name != symbol.owner):
            names.append(symbol.owner)
            break
        if symbol.parent < 0 or len(names) > 20:
            break
        number = symbol.parent
        names.append(symbols[number].name)
    return ".".join(reversed(names))


def named(symbols: Sequence[Symbol], name: str) -> list[int]:
    """Every overload. An exact full name wins over one that only ends the same way."""
    dotted = re.sub(r"::|(?<=\w)#", ".", name)
    ends = [
        number for number, symbol in enumerate(symbols) if dotted.endswith(symbol.name) or name.endswith(symbol.name)
    ]
    names = {number: full_name(symbols, number) for number in ends}
    exact = [number for number in ends if names[number] in (name, dotted)]
    return exact or [n for n in ends if f".{names[n]}".endswith((f".{dotted}", f".{name}"))]
