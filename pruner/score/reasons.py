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
    "its code has the task's words": "words words_rare_in_file compound_words best_in_file",
    "its code has the words of the task's first line": "title covers_title title_best_in_file",
    "its name has the task's words": "name_words name_title name_title_rare_in_file name_covered",
    "the task names it": "named named_in_title named_in_prose named_in_code named_with_owner",
    "the task names its class": "owner_in_title owner_in_prose owner_in_code constructor_of_named",
    "its class's name has the task's words": "owner_title_words owner_words",
    "a class that the task names inherits it": "inherited_by_named",
    "it is in the traceback": "in_trace deep_in_trace",
    LINE_NAMED: "line_named",
    "it shares phrases or lines with the task": "shared_pairs shared_phrases quoted_lines",
    "it is long or has many branches, where fixes tend to fall": "size branches",
    "it is a constructor": "constructor",
    "a likely edit site calls it": "called_by_likely",
    "a function that the task names calls it": "called_by_named",
    "it calls a likely edit site": "calls_likely",
    "it overrides, or is named like, a likely edit site": "override_of_likely likely_namesake",
    "it sits beside a likely edit site": "likely_file likely_class likely_neighbour",
    "a likely edit site imports its file": "imported_by_likely",
    "its file has the task's words": "file_words file_title file_covers_title file_names_words file_names_title",
    "its path has the task's words": "path_words path_title file_name_in_title file_name_in_task",
    "its file defines a name in the task": "file_defines_title_name file_defines_prose_name file_defines_code_name",
    "its file is in the traceback": "file_in_trace file_deep_in_trace",
    "the task names its file": "file_named module_named",
    "tests or docs that match the task point to it": "matching_tests matching_docs",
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
        stage, sums = stages.context if name == "context" else stages.symbols, defaultdict[str, float](float)
        held = set()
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
