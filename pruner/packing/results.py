"""What the library returns. Lines are counted from 1, and both ends of a span are included."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from pruner.outline.model import Span

if TYPE_CHECKING:  # a skeleton does not need the listing, which is slow to import
    from pruner.source.listing import Skipped


class PackedFile(Struct, frozen=True):
    path: str
    detail: Literal["whole", "parts", "signatures"]
    total_lines: int
    gaps: tuple[Span, ...]


class Pack(Struct, frozen=True):
    tokens: int
    budget: int
    text: str
    files: tuple[PackedFile, ...]
    omitted: int  # files that took part and won no place
    skipped: "tuple[Skipped, ...]"
    unparsed: tuple[str, ...]  # files whose grammar crashed or hung; they took part in chunks


class RankedSymbol(Struct, frozen=True):
    path: str
    name: str
    kind: str
    start_line: int
    end_line: int
    score: float
    signals: dict[str, float]  # each reason in plain words, and how much it counted


class Skeleton(Struct, frozen=True):
    text: str
    gaps: tuple[Span, ...]
    total_lines: int
    language: str | None


class Usage(Struct, frozen=True):
    role: Literal["definition", "reference"]
    path: str
    line: int
    symbol: str  # the definition itself, or the one that holds the reference
    text: str

    def __str__(self) -> str:
        where = f"defines {self.symbol}" if self.role == "definition" else f"in {self.symbol or 'the file'}"
        return f"{self.path}:{self.line} ({where}) {self.text}"
