"""Checking a model's account of a conversation against the conversation."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pruner.history import formats
from pruner.history.markers import clip
from pruner.history.material import Material
from pruner.history.notes import Notes, split_sentences
from pruner.history.signals import names_in
from pruner.history.steps import steps_of
from pruner.source.words import terms

RESTATE_PROMPT = (
    "Before you go on, restate your instructions. Write one line that starts with `Task:` and says what you are "
    "doing now. Then, for each rule or constraint that the user gave, write one line that starts with `Rule:` and "
    "quotes it word for word. Write nothing else."
)

_RECENT_FILES = 3
_NEGATION = re.compile(
    r"\b(?:not?|never|avoid|without|off limits|nicht|kein\w*|nie|pas|jamais|nunca|não|не|нельзя)\b|n['’]t\b"
    r"|[不别禁勿]|ない",
    re.IGNORECASE,
)
_BINDING = re.compile(r"\b(?:must|always|never|only|do not|don['’]t|ha(?:ve|s) to|off limits)\b|不要|必须|禁止", re.I)


def check_restatement(reply: str, history: formats.History, rules: Sequence[str] | None = None) -> list[str]:
    """What is wrong with an agent's reply to RESTATE_PROMPT; nothing if it passes.

    `rules` must all be quoted. By default they are the user's sentences with words such as "must" or "never".
    """
    requests = [text for text in Material(steps_of(formats.read(history))).requests() if text != RESTATE_PROMPT]
    said = " ".join(" ".join(requests).split())
    lines = re.findall(r"^\W*(task|rule)[\s\d*`]*:[\s*`\"“]*(.*?)[\s`\"”]*$", reply, re.IGNORECASE | re.MULTILINE)
    problems = list(_goal_problems(" ".join(text for kind, text in lines if kind.lower() == "task"), requests))
    quoted = [" ".join(text.split()).rstrip(".。") for kind, text in lines if kind.lower() == "rule"]
    problems += [f"not the user's words: {clip(rule, 120)}" for rule in quoted if rule not in said]
    if rules is None:
        rules = [each for text in requests for each in split_sentences(text) if _BINDING.search(each)]
    missing = [rule for rule in rules if not any(" ".join(rule.split()).rstrip(".。") in each for each in quoted)]
    return problems + [f"a rule is missing: {clip(rule, 120)}" for rule in missing]


def summary_problems(written: Notes, extracted: Notes, requests: Sequence[str], source: str) -> Iterator[str]:
    """What is wrong with notes that a model wrote. `extracted` are those made without it, from `source`."""
    yield from _goal_problems(written.goal, requests)
    typed = [each for text in requests for each in split_sentences(text)]
    for line in (written.goal, *written.decisions, *written.next_steps):
        for sentence in typed:
            if _rewords(line, sentence):
                yield f"it rewords the user's {clip(sentence, 80)!r} as {clip(line, 80)!r}"
    lines = [written.goal, written.status, *written.decisions, *written.done, *written.errors, *written.failed]
    text = "\n".join([*lines, *written.next_steps, *written.files, *written.files.values()])
    for path in list(extracted.files)[-_RECENT_FILES:]:
        if path.rpartition("/")[2] not in text:
            yield f"it does not name the changed file {path}"
    for name in names_in(text):
        # Prose joins words with slashes and stops, so a name counts as known if its pieces are.
        if name not in source and not all(
            piece in source or piece.islower() * piece.isalpha() for piece in name.split("/")
        ):
            yield f"it invents the name {name}"
    for step in written.next_steps:
        if not _NEGATION.search(step) and any(
            _share(step, [each]) >= 0.7 for each in extracted.failed + written.failed
        ):
            yield f"its next step was already abandoned: {clip(step, 80)!r}"


def _goal_problems(goal: str, requests: Sequence[str]) -> Iterator[str]:
    if not goal.strip():
        yield "the goal is missing"
    elif requests and _share(goal, requests) < 0.4:
        yield f"the goal is not one that the user gave: {clip(goal, 80)!r}"


def _rewords(line: str, sentence: str) -> bool:
    """Whether `line` says the user's sentence with its sense turned."""
    if sentence.rstrip(".。") in line:
        return False
    if _NEGATION.search(sentence):
        return not _NEGATION.search(line) and _share(_NEGATION.sub(" ", sentence), [line]) >= 0.75
    return bool(_NEGATION.search(line)) and _share(sentence, [line]) >= 0.75


def _share(text: str, others: Iterable[str]) -> float:
    """The share of a text's terms that occur in the others."""
    own = terms(text).keys()
    return len(own & terms("\n".join(others)).keys()) / len(own) if own else 0
