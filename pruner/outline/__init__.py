"""Source text in, plain records out. All that is particular to a language is in its query file."""

from pruner.outline.languages import Language, fingerprint, language_for, language_named
from pruner.outline.model import Outline

__all__ = ["Language", "fingerprint", "language_for", "language_named", "outline", "prepare"]


def outline(text: str, language: Language, *, references: bool = True, recover: bool = True) -> Outline:
    """Find the definitions in `text`, and the lines that a skeleton leaves out.

    `recover=False` is quicker on text that does not parse, but then finds fewer symbols and no folds.
    """
    from pruner.outline.engine import build

    return build(text, language, references=references, recover=recover)


def prepare(language: Language | None, *, references: bool) -> None:
    """Start to compile the language's query on another thread, while the caller gets the text ready."""
    from pruner.outline.grammar import load

    if language and language.grammar != "regex":
        load(language, references)
