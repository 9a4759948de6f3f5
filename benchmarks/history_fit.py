"""Fit pruner/history/weights.json: which lines and names do an agent's next ten calls use?

    python benchmarks/history_fit.py histories.jsonl.gz [--hold-out K/N] [-o FILE]

Each history is cut at many points. A softmax over the lines (and another over the names) of each cut is fitted to
what the next calls quote. Needs numpy and scipy.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from pruner.history import formats, worth
from pruner.history.actions import strings
from pruner.history.material import Material
from pruner.history.signals import GROUPS, LINE_SIGNALS, NAME_SIGNALS, PASSAGE_SIGNALS, Signals, names_in
from pruner.history.steps import steps_of

CUTS, HORIZON, SHORTEST_QUOTE = 24, 10, 25
KINDS = [*GROUPS.values(), "output"]
SHARED_PENALTY, KIND_PENALTY = 5e-3, 6e-2


def cuts_of(messages):
    """Each cut's material and signals, and the text of the calls that follow it."""
    steps = steps_of(formats.read(messages))
    for at in sorted({int(len(steps) * share) for share in np.linspace(0.2, 0.95, CUTS)}):
        material = Material(steps[:at])
        replies = [step for step in steps[at:] if step.role == "assistant"][:HORIZON]
        calls = [text for step in replies for each in step.exchanges for text in strings(each.action.arguments)]
        yield material, Signals(material, material.passages), "\n".join(calls)


def line_rows(material, signals, ahead):
    given = "\n".join(each.text for each in material.passages if each.step < material.head)
    quotes = {line.lstrip("-+").strip() for line in ahead.split("\n")}
    quotes = {line for line in quotes if len(line) >= SHORTEST_QUOTE and line[0] != "/" and line not in given}
    inside = quotes - signals.latest.keys()
    rows, kinds, used = [], [], []
    for passage in material.passages:
        own, lines = signals.of_passage(passage)
        partial = [quote for quote in inside if quote in passage.text]
        for at, row in lines:
            rows.append(own + row)
            kinds.append(KINDS.index(GROUPS.get(passage.kind, "output")))
            used.append(passage.keys[at] in quotes or any(quote in passage.keys[at] for quote in partial))
    return np.array(rows, np.float32), np.array(kinds), np.array(used, np.float32)


def name_rows(material, signals, ahead):
    used = set(names_in(ahead))
    found = list(signals.of_names(worth.line_chances(signals)))
    labels = np.array([name in used for name, _, _ in found], np.float32)
    return np.array([row for _, _, row in found], np.float32), np.zeros(len(found), int), labels


def fit(cuts, kinds):
    """Weights that all kinds share, plus a small difference for each kind."""
    cuts = [cut for cut in cuts if cut[2].any()]
    rows, kind, labels = (np.concatenate(column) for column in zip(*cuts, strict=True))
    cut = np.repeat(np.arange(len(cuts)), [len(each[2]) for each in cuts])
    order = np.argsort(kind, kind="stable")
    target = (labels / np.bincount(cut, labels)[cut])[order]
    scale = np.where(rows.std(0) > 0, rows.std(0), 0.2)
    mean = np.where(rows.std(0) > 0, rows.mean(0), 0)
    blocks, cut = [((rows - mean) / scale)[kind == each].astype(np.float32) for each in range(kinds)], cut[order]
    edges = np.cumsum([len(block) for block in blocks])[:-1]
    penalty = np.array([SHARED_PENALTY] + [KIND_PENALTY] * kinds)[:, None]

    def loss(flat):
        weights = flat.reshape(kinds + 1, -1)
        each = (weights[0] + weights[1:]).astype(np.float32)
        scores = np.concatenate([block @ own for block, own in zip(blocks, each, strict=True)]).astype(float)
        odds = np.exp(scores)
        totals = np.bincount(cut, odds)
        errors = np.split(((odds / totals[cut] - target) / len(cuts)).astype(np.float32), edges)
        slopes = np.array([error @ block for block, error in zip(blocks, errors, strict=True)])
        value = (np.log(totals).sum() - scores @ target) / len(cuts) + (penalty * weights**2).sum()
        return value, (np.vstack([slopes.sum(0), slopes]) + 2 * penalty * weights).ravel()

    found = minimize(loss, np.zeros((kinds + 1) * rows.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 80})
    weights = found.x.reshape(kinds + 1, -1)
    weights = (weights[0] + weights[1:]) / scale
    if kinds > 1:
        weights[:, 0] -= weights @ mean  # the first signal is the bias
    return weights.round(3).tolist()


def train(cuts):
    fitted = fit([line_rows(*cut) for cut in cuts], len(KINDS))
    signals = PASSAGE_SIGNALS + LINE_SIGNALS
    weights = {kind: dict(zip(signals, row, strict=True)) for kind, row in zip(KINDS, fitted, strict=True)}
    worth.weights().update(weights)  # the names' signals include the chances of their lines
    return weights | {"name": dict(zip(NAME_SIGNALS, fit([name_rows(*cut) for cut in cuts], 1)[0], strict=True))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", type=Path)
    parser.add_argument("--hold-out", metavar="K/N", help="leave out every Nth history, starting at K")
    parser.add_argument("-o", "--output", type=Path, default=Path(worth.__file__).with_name("weights.json"))
    args = parser.parse_args()
    with gzip.open(args.histories, "rt") as file:
        histories = [json.loads(line)["messages"] for line in file]
    if args.hold_out:
        first, every = map(int, args.hold_out.split("/"))
        del histories[first::every]
    weights = train([cut for messages in histories for cut in cuts_of(messages)])
    rows = ",\n".join(f"  {json.dumps(kind)}: {json.dumps(row)}" for kind, row in weights.items())
    args.output.write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    main()
