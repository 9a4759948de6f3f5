"""What an outline is: plain records, with lines counted from 1 and both ends included.

They are named tuples so that a skeleton can be made without importing msgspec, a sixth of its run.
"""

from typing import Literal, NamedTuple

Span = tuple[int, int]


class Symbol(NamedTuple):
    """One definition. Its span takes in its decorators and leading doc comment."""

    name: str
    kind: str
    start: int
    end: int
    name_line: int
    parent: int = -1  # index of the enclosing symbol
    owner: str = ""  # the type that it belongs to: the enclosing class, a receiver, an impl
    doc: Span | None = None
    private: bool = False
    exported: bool = False
    bases: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # `name` or `receiver.name`, once each, without its children's

    @property
    def qualified_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Fold(NamedTuple):
    """Whole lines that a skeleton replaces with one marker."""

    start: int
    end: int
    kind: Literal["body", "literal", "comment"]


class Clip(NamedTuple):
    """The characters `start:end` of one enormous line, which a skeleton replaces with a marker."""

    line: int
    start: int
    end: int
    in_string: bool = False


class Import(NamedTuple):
    start: int
    end: int
    text: str


class Outline(NamedTuple):
    """Symbols are in file order, parents first. Folds are in order and never overlap."""

    language: str | None
    symbols: tuple[Symbol, ...] = ()
    folds: tuple[Fold, ...] = ()
    imports: tuple[Import, ...] = ()
    has_error: bool = False
    clips: tuple[Clip, ...] = ()
