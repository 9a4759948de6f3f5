"""Masking of tokens, private keys and password-like values. Line numbers never change."""

import re
from collections.abc import Iterable, Iterator

import stringzilla

MASK = "<masked-secret>"

# Each pattern is tried only where its literal start is found, which is far quicker than one big search.
_TOKENS = {
    "AKIA": r"AKIA[0-9A-Z]{16}\b",
    "ASIA": r"ASIA[0-9A-Z]{16}\b",
    "AIza": r"AIza[\w-]{35}",
    "ya29.": r"ya29\.[\w-]{30,}",
    "gh": r"gh[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_": r"github_pat_\w{30,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    "hooks.slack.com/": r"hooks\.slack\.com/services/([A-Za-z0-9/]{30,})",
    "sk-": r"sk-(?=[\w-]{0,60}\d)(?:ant-|proj-|[\w-]{0,20}[A-Za-z0-9]{20})[\w-]{4,}",
    "sk_": r"sk_(?:live|test)_[A-Za-z0-9]{16,}",
    "rk_live_": r"rk_live_[A-Za-z0-9]{16,}",
    "whsec_": r"whsec_[A-Za-z0-9+/]{24,}",
    "hf_": r"hf_[A-Za-z0-9]{34,}",
    "npm_": r"npm_[A-Za-z0-9]{36}",
    "pypi-": r"pypi-AgE[\w-]{30,}",
    "SG.": r"SG\.[\w-]{20,}\.[\w-]{30,}",
    "eyJ": r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,}",
    "Bearer ": r"Bearer ((?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,}=*)",
    "Basic ": r"(?<=[:\"'] |[ =(][\"'])Basic ((?=[A-Za-z+/]{0,40}[\d=])[A-Za-z0-9+/]{12,}=*)",
}
_URL_PASSWORD = r"://[^\s:/@'\"]{0,200}:([^\s/@'\"{$%<*][^\s/'\"]{2,200})@[\w\[]"
_CONNECTION_PASSWORD = r"[;?&](?:[Pp]assword|[Pp]wd)=([^\s;&'\"{$%<+]{3,200})(?=[;&]|[\"'](?!\s*\+))"
_KEY_BLOCK = r"PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){0,20000})"
_KEY_MATERIAL = r"(?<!\\)[A-Za-z0-9+/]{40,}=*|(?<![\w\\])[A-Za-z0-9+/]{2,}=*(?=(?:\\n|[\s\"',+])*\Z)"

_NAME_ENDS = r"(pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?)\d?"
_TYPE = r"(?:\s{0,3}:\s{0,3}[\w&'.\[\]|? ]{1,40}?|\[\d*\]| string)?"
_QUOTED = (
    rf"{_NAME_ENDS}(?:\\?[\"']\]?)?(?:{_TYPE}\s{{0,40}}(:=|===?|=(?!>))|[ \t]*(:|=>)|(?<=[\"'])(,) ?|( +))"
    r"\s{0,40}(?:[brul@]|\(\s{0,40})?(\\?[\"']|`)((?:(?!\6)(?:\\.|[^\\\n])){1,2000})\6"
)
_BARE = (
    rf"(?m){_NAME_ENDS}([ \t]*[:=][ \t]*|>)([^\s\"'`$%{{<\[(|>&*!#][^\s\"'<]{{2,2000}}+)(?=[ \t]*$|\s+[#\\-]|</|[\"'])"
)
_SETTINGS_FILE = (
    r"(?i)(?:\.(?:ya?ml|ini|cfg|conf|cnf|config|properties|env|sh|bash|zsh|xml|service)|dockerfile|makefile|rc)$"
    r"|\.env\.\w+$"
)
_CREDENTIAL = r"(?:api|access|secret|private|auth|bearer|refresh|session|signing|encryption|master|bot|account)[_.-]?$"
_PLACEHOLDER = (
    r"(?i:^(?:(?:\w*[_. -])?(?:pass|password|secret|token|key)s?\d?|none|null|nil|true|false|yes|no|str|string|"
    r"required|optional|include|omit|same-origin|x+|\W+)$|"
    r"^(?:your|enter)[_ -]|\b(?:password|passphrase)\b.* | password\b)"
    r"|^[A-Z]+(?:_[A-Z]+)+$|^\$[A-Za-z_]+$|[$#]\{|\$\(|^\{.*\}$|%s|%\(|^<.*>$|^(?:\.{0,2}|~)/[a-z]+[/.]|^https?://"
)


def mask(text: str, path: str = "") -> str:
    """Replace each secret in place. `path` tells settings files, where values go unquoted, from code."""
    pieces, done = [], 0
    plain = text.encode("ascii", "replace")  # one byte for each character, so that places agree
    for start, end in sorted({*_tokens(text, plain), *_key_material(text, plain), *_named_values(text, plain, path)}):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _places(plain: bytes, literals: Iterable[str]) -> Iterator[tuple[str, int]]:
    find = stringzilla.find  # some twenty times as quick as `str.find`
    for literal in literals:
        at = find(plain, literal)
        while at >= 0:
            yield literal, at
            at = find(plain, literal, at + len(literal))


def _tokens(text: str, plain: bytes) -> Iterator[tuple[int, int]]:
    for literal, at in _places(plain, _TOKENS):
        starts_word = not text[at - 1 : at].isalnum() or text[at - 2 : at - 1] == "\\"
        if starts_word and (match := re.compile(_TOKENS[literal]).match(text, at)):
            yield match.span(match.lastindex or 0)
    for sign, pattern in (("://", _URL_PASSWORD), ("assword=", _CONNECTION_PASSWORD), ("wd=", _CONNECTION_PASSWORD)):
        for match in re.finditer(pattern, text) if stringzilla.contains(plain, sign) else ():
            if not re.search(_PLACEHOLDER, match[1]):
                yield match.span(1)


def _key_material(text: str, plain: bytes) -> Iterator[tuple[int, int]]:
    if stringzilla.contains(plain, "PRIVATE KEY"):
        for block in re.finditer(_KEY_BLOCK, text):
            runs = [run.span() for run in re.compile(_KEY_MATERIAL).finditer(text, *block.span(1))]
            if any(end - start >= 40 for start, end in runs):
                yield from runs


def _named_values(text: str, plain: bytes, path: str) -> Iterator[tuple[int, int]]:
    places = [at for _, at in _places(plain.lower(), ("pass", "pwd", "secret", "token", "key", "credential"))]
    if not places:
        return
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    quoted, bare = re.compile(_QUOTED), re.compile(_BARE)
    for at in places:
        if match := quoted.match(lowered, at):
            span, assigned = match.span(7), bool(match[2])
            # `"KEY", "value"` and `KEY "value"` name a value only in an environment look-up or a #define.
            opener = r"env[\w.]*\(\s*[\"']\w*$" if match[4] else r"#\s*define\s+\w*$" if match[5] else ""
            if not re.search(opener, lowered[max(0, at - 60) : at]):
                continue
        elif (match := bare.match(lowered, at)) and (_is_variable(text, match) or re.search(_SETTINGS_FILE, path)):
            span, assigned = match.span(3), False
        else:
            continue
        if _is_secret(text[max(0, at - 30) : at], text[at : match.end(1)], text[slice(*span)], assigned):
            yield span


def _is_variable(text: str, match: re.Match[str]) -> bool:
    """`DB_PASSWORD=hunter2` in a log, a script or a command."""
    name, value = text[slice(*match.span(1))], text[slice(*match.span(3))]
    return name.isupper() and match[2] == "=" and not re.search(r"[(\[]|[,;)]$|^\w+\.\w+$", value)


def _is_secret(before: str, word: str, value: str, assigned: bool) -> bool:
    if MASK in value or re.search(_PLACEHOLDER, value):
        return False
    word, before = word.lower(), before.lower()
    if word.startswith(("passw", "passp", "secret")) or (word in ("pass", "pwd") and before.endswith("_")):
        return assigned or " " not in value
    if " " in value:
        return False
    mixed = bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))
    if word in ("pass", "pwd"):
        return mixed and not before[-1:].isalpha()
    if re.search(_CREDENTIAL, before) or word == "key_base":
        is_phrase = bool(re.fullmatch(r"[_.-]*[A-Za-z]+(?:[_.-][A-Za-z]+)+", value))
        return len(value) >= 6 and (mixed or "secret" in before or (len(value) >= 16 and not is_phrase))
    return mixed and bool(re.search(r"[A-Za-z0-9+/]{24}" if word == "key" else r"[\w+/-]{16}", value))
