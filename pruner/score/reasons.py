"""Why a symbol stands where it does, in plain words."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from pruner.score.model import Weights
from pruner.score.references import Address
from pruner.score.stages import Stages

FOCUSED = "you put it in focus"
CHANGED = "the diff changes it"
INNERMOST_FRAME = "it is the traceback's innermost frame in this code"
LINE_NAMED = "the task points at one of its lines"

_SIGNALS = {
    "its code has the task's words": "words covers_title",
    "it shares phrases with the task": "shared_phrases",
    "its name has the task's words": "name_words name_title",
    "the task names it": "named named_with_owner",
    "the task names its class": "owner_in_title",
    "it or its class has the words of the task's first line": "class_title",
    "it is in the traceback": "in_trace",
    LINE_NAMED: "line_named",
    "it is dense code with many calls, where fixes tend to fall": "characters code_lines calls",
    "a likely edit site calls it or shares its method by inheritance": "called_by_likely",
    "it calls a likely edit site": "calls_likely",
    "a likely edit site imports its file": "imported_by_likely",
    "its file has the task's words": "file_words",
    "its path has the task's words": "path_title file_name_in_task",
    "the task names its file": "file_named",
    "tests that match the task point to its file": "matching_tests",
}
REASON_FOR = {signal: reason for reason, signals in _SIGNALS.items() for signal in signals.split()}
_WORTH_SAYING = 0.15


def explainer(stages: Stages, weights: Weights, pinned: Mapping[Address, str]) -> Callable[[Address], dict[str, float]]:
    """Each reason comes with what it adds to the symbol's log-odds over those of the average candidate."""
    means: dict[tuple[str, str], float] = {}
    places: dict[Address, tuple[str, int]] = {}

    def explain(address: Address) -> dict[str, float]:
        if not places:
            places.update({each: ("symbols", item) for item, each in enumerate(stages.items)})
            places.update({stages.items[item]: ("context", place) for place, item in enumerate(stages.shortlist)})
        name, item = places[address]
        stage = stages.context if name == "context" else stages.symbols
        sums, held = defaultdict[str, float](float), set()
        for signal, values in stage.signals.items():
            if reason := REASON_FOR.get(signal):
                if (name, signal) not in means:
                    means[name, signal] = sum(values.values()) / len(stage.chances)
                sums[reason] += weights[name].get(signal, 0.0) * (values.get(item, 0.0) - means[name, signal])
                held |= {reason} if values.get(item) else set()
        ordered = sorted(held, key=lambda reason: (-sums[reason], reason))
        said = [reason for reason in ordered if sums[reason] >= _WORTH_SAYING] or ordered[:1]
        return ({pinned[address]: 10.0} if address in pinned else {}) | {
            reason: round(sums[reason], 2) for reason in said if reason != pinned.get(address)
        }

    return explain
