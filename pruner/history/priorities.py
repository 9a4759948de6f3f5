"""Which notes stay when not all of them fit."""

from collections.abc import Collection

from msgspec.structs import replace

from pruner.history.notes import OPEN, Notes, firmness
from pruner.history.records import is_record
from pruner.history.sizing import Sizer
from pruner.history.summary import LISTS, common_root
from pruner.packing.greedy import fill

Note = tuple[str, str]  # a field of Notes, and one entry
Offers = list[tuple[float, Note]]

# The most that each group may take of the room.
_FILES_SHARE, _DECISIONS_SHARE, _STATE_SHARE, _RECORDS_SHARE, _REST_SHARE = 0.7, 0.3, 0.2, 0.9, 0.12
_LEAST_FOR_REST = 300
_HEADINGS = 30


def fitting_notes(notes: Notes, room: int, sizer: Sizer, extra: float) -> Notes:
    """Changed files, firm decisions and outcomes come first. The rest compete, the newest winning.

    `extra` is a further share of the room for the rest.
    """
    root, taken = common_root(list(notes.files)), set[Note]()
    left = room - _HEADINGS
    firm = [(firmness(each), ("decisions", each)) for each in notes.decisions[::-1] if firmness(each) >= 3]
    state = [(2, ("goal", notes.goal)), (1, ("status", notes.status)), *_ranked("next_steps", notes.next_steps[::-1])]
    rest = _ranked("why", notes.files.values(), 0.8) + _ranked("failed", notes.failed, 3)
    rest += _ranked("errors", notes.errors, 0.6) + _ranked("errors", [e for e in notes.errors if e.endswith(OPEN)])
    rest += _ranked("decisions", notes.decisions) + _ranked("done", notes.done, 1.5)
    for offers, most in (
        (_ranked("path", notes.files), room * _FILES_SHARE),
        (firm, room * _DECISIONS_SHARE),
        (state, room * _STATE_SHARE),
        (_ranked("done", list(filter(is_record, notes.done))), room * _RECORDS_SHARE),
        (rest, max(room * (_REST_SHARE + extra), min(_LEAST_FOR_REST, room / 2))),
    ):
        gains = {note: gain for gain, note in sorted(offers, key=lambda offer: offer[0]) if note not in taken}
        prices = {note: sizer.count(note[1].removeprefix(root)) + 3 for note in gains}
        # Length counts for little: a short note is cheap, but says less.
        priced = [(gains[note] * price**0.8, price, (note, price)) for note, price in prices.items()]
        left -= fill(priced, min(left, int(most)), lambda item, _: item[1], lambda item, _: taken.add(item[0]))
    return replace(
        notes,
        goal=notes.goal * (("goal", notes.goal) in taken),
        status=notes.status * (("status", notes.status) in taken),
        files={path: why * (("why", why) in taken) for path, why in notes.files.items() if ("path", path) in taken},
        **{field: tuple(each for each in getattr(notes, field) if (field, each) in taken) for field in LISTS},
    )


def _ranked(field: str, entries: Collection[str], weight: float = 1) -> Offers:
    return [(weight / (len(entries) - at + 1), (field, entry)) for at, entry in enumerate(entries)]
