"""Where in a long function the task is likeliest to need a change."""

import math
from collections import Counter
from collections.abc import Sequence

from pruner.outline.model import Span
from pruner.score.query import Query
from pruner.source.words import term_list

MATCH = 2.0
POINTED_AT = 2.0
SPILL = 0.4  # edits run on into the next window


def window_shares(query: Query, file: int, windows: Sequence[Span]) -> list[float]:
    lines, worth = query.corpus.lines(file), {t.text: t.rarity * t.weight * (1 + t.in_title) for t in query.terms}
    texts = [lines[start - 1 : end] for start, end in windows]
    held = [worth.keys() & term_list("\n".join(text)) for text in texts]
    holders = Counter(term for found in held for term in found)
    matches = [math.fsum(worth[term] / math.sqrt(holders[term]) for term in found) for found in held]
    best = max(matches, default=0) or 1
    pointed = [place.line for files, place in (*query.frames, *query.places) if file in files]
    quoted = set(query.task.code_lines)
    odds = []
    for (start, end), text, match in zip(windows, texts, matches, strict=True):
        is_pointed_at = any(start <= line <= end for line in pointed) or not quoted.isdisjoint(map(str.strip, text))
        odds.append((end - start + 1) * math.exp(MATCH * match / best + POINTED_AT * is_pointed_at))
    padded = [0.0, *odds, 0.0]
    spread = [own + SPILL * min(max(padded[at], padded[at + 2]), 10 * own) for at, own in enumerate(odds)]
    whole = sum(spread)
    return [each / whole for each in spread]
