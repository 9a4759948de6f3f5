"""Free text, made fit for a page that may be passed on."""

import re

from pruner.source.secrets import mask

_LONGEST = 4000
_LOOK_AHEAD = 25_000  # a secret that begins in the excerpt is known by its end
_AS_SETTINGS = ".env"  # any kind of file may be quoted, so unquoted values count too
_CUT_VALUE = re.compile(r"""(?:(?<=[=:]) ?["'`][^"'`]*|(?<=[=:])\S+|eyJ\S*)$""")


def excerpt(text: str, length: int = _LONGEST) -> str:
    masked = mask(text[: length + _LOOK_AHEAD], _AS_SETTINGS)
    is_whole = len(masked) <= length and len(text) <= length + _LOOK_AHEAD
    return masked if is_whole else f"{masked[:length]}\n[… the start of {len(text):,} characters]"


def masked_label(label: str) -> str:
    """A label has lost its line ends and may stop inside a secret, and the masking goes by both."""
    text = mask(label.removesuffix("…"))
    if label.endswith("…"):
        text = _CUT_VALUE.sub("", text)
    lines = re.sub(r"(?<![:=]) (?![:=])", "\n", text)
    return mask(lines, _AS_SETTINGS).replace("\n", " ") + "…" * label.endswith("…")
