"""Source text in, plain records out. All that is particular to a language is in its query file."""

from pruner.outline.languages import Language, fingerprint, language_for, language_named
from pruner.outline.model import Clip, Fold, Import, Outline, Span, Symbol

__all__ = [
    "Clip",
    "Fold",
    "Import",
    "Language",
    "Outline",
    "Span",
    "Symbol",
    "fingerprint",
    "language_for",
    "language_named",
    "outline",
]


def outline(text: str, language: Language, *, references: bool = True, recover: bool = True) -> Outline:
    """Find the definitions in `text`, and the lines that a skeleton leaves out.

    `recover=False` is quicker on text that does not parse, but then finds fewer symbols and no folds.
    """
    from pruner.outline.engine import build

    return build(text, language, references=references, recover=recover)
