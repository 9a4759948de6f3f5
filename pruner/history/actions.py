"""What a tool call does, as far as its name and arguments tell."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from pruner.history.model import Json, Part

Kind = Literal["read", "search", "command", "edit", "result"]

_PATH_KEYS = ("file_path", "path", "filePath", "target_file", "notebook_path", "absolute_path", "filename", "file")
_OLD_KEYS = ("old_string", "oldText", "old_str", "oldString", "old_text")
_NEW_KEYS = ("new_string", "newText", "new_str", "newString", "new_text", "insert_text", "new_source", "code_edit")
_WHOLE_KEYS = ("content", "contents", "file_text", "text")
_START_KEYS = ("offset", "start_line", "startLine", "view_range")
_READS = re.compile(r"read|view|open|cat\b|get_file")
_WRITES = re.compile(r"write|edit|create|replace|insert|patch|save|append|delete|remove")
_SEARCHES = re.compile(r"grep|glob|search|find|list|^ls$")
_SEARCH_PROGRAMS = ("grep", "rg", "ag", "find", "fd", "ls", "tree")
_READ_PROGRAMS = ("cat", "nl", "sed", "head", "tail", "bat", "Get-Content")
_RULE_FILE = re.compile(
    r"(?:^|[/\\])(?:(?:CLAUDE|AGENTS|GEMINI|CONVENTIONS)(?:\.\w+)?\.md|\.(?:cursor|windsurf|cline)rules"
    r"|copilot-instructions\.md|\.(?:cursor|claude)[/\\]rules[/\\].+)$",
    re.IGNORECASE,
)
_PATCH_FILE = re.compile(r"^\*\*\* (?:(Update|Add|Delete) File|Move to): (.+)$", re.MULTILINE)
_HEREDOC = re.compile(r"^(.{0,400}?<<-? ?['\"]?(\w+)['\"]?.*)\n((?s:.*?))(?:^\t*\2$|\Z)", re.MULTILINE)
_SCRIPT_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_LEADING_CD = re.compile(r"^cd \S+ *(?:&&|;) *")


class Change(Struct, frozen=True):
    """`new` took the place of `old` in a file, or of all of it."""

    path: str
    old: str = ""
    new: str = ""
    whole: bool = False


class Action(Struct, frozen=True):
    kind: Kind
    tool: str
    arguments: Json
    command: str = ""  # the call as a reader would write it, without the files that it wrote
    path: str = ""  # the file that was read
    start: int | None = None  # the first line that was read
    whole: bool = False
    changes: tuple[Change, ...] = ()

    @property
    def label(self) -> str:
        return self.command.partition("\n")[0]


def is_rule_file(path: str) -> bool:
    return _RULE_FILE.search(path) is not None


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def action_of(call: Part) -> Action:
    arguments, name = _arguments(call.text), call.name.lower()
    path = _first(arguments, _PATH_KEYS)
    command = arguments.get("cmd") or arguments.get("command") or arguments.get("commands")
    if isinstance(command, list):
        words = list(strings(command))
        command = words[-1] if words[1:2] in (["-c"], ["-lc"]) else " ".join(words)
    changes = [change for text in strings(arguments) if "*** Begin Patch" in text for change in _patch(text)]
    verb = command if path and isinstance(command, str) and command.isidentifier() else name
    if path and not changes and _WRITES.search(verb):
        changes = list(_edits(path, arguments, verb))
    if changes:
        paths = " ".join(dict.fromkeys(change.path for change in changes))
        return Action("edit", call.name, arguments, f"{call.name} {paths}", changes=tuple(changes))
    if path and _READS.search(verb):
        whole = not any(arguments.get(key) for key in (*_START_KEYS, "limit", "end_line", "endLine"))
        offset = arguments.get("offset")
        start = 1 if whole else offset if isinstance(offset, int) and offset > 0 else None
        return Action("read", call.name, arguments, f"{call.name} {path}", path, start, whole)
    if isinstance(command, str) and verb == name:
        return _shell(call.name, arguments, command)
    shown = ", ".join(f"{key}={_shown(value)}" for key, value in arguments.items() if value not in (None, ""))
    return Action("search" if _SEARCHES.search(name) else "result", call.name, arguments, f"{call.name}({shown})")


def _arguments(text: str) -> Json:
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        arguments = {"input": text}
    script = arguments.get("input")
    return _script_call(script) or arguments if isinstance(script, str) and "await tools." in script else arguments


def _script_call(script: str) -> Json:
    """Codex's code mode wraps its commands and patches in JavaScript."""
    found: dict[str, list[str]] = {}
    for match in _SCRIPT_STRING.finditer(script):
        is_command = re.search(r'cmd"?: ?$', script[max(0, match.start() - 7) : match.start()])
        if is_command or "*** Begin Patch" in match[0]:
            try:
                found.setdefault("cmd" if is_command else "input", []).append(json.loads(match[0]))
            except ValueError:
                return {}
    return {key: "\n".join(texts) for key, texts in found.items()}


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _first(arguments: Json, keys: tuple[str, ...]) -> str:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), "")


def _edits(path: str, arguments: Json, verb: str) -> Iterator[Change]:
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) and edits else [arguments]:
        if isinstance(edit, dict):
            content = _first(edit, _WHOLE_KEYS)
            whole = bool(content) and not re.search("append|insert|edit", verb)
            yield Change(path, _first(edit, _OLD_KEYS), _first(edit, _NEW_KEYS) or content, whole)


def _patch(text: str) -> Iterator[Change]:
    pieces = _PATCH_FILE.split(text)
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        for hunk in re.split(r"\n@@.*", body):
            lines = hunk.split("\n")
            old, new = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "-+")
            yield Change(path.strip(), old, new, verb in ("Add", "Delete"))


def _shell(tool: str, arguments: Json, command: str) -> Action:
    changes: list[Change] = []

    def without_file(heredoc: re.Match[str]) -> str:
        target = re.search(r"\bcat\b.*?(>>?) *(\S+)|\btee +(-a +)?(\S+)", heredoc[1])
        if not target:
            return heredoc[0]
        path = (target[2] or target[4]).strip("'\"")
        changes.append(Change(path, new=heredoc[3], whole=target[1] != ">>" and not target[3]))
        return heredoc[1]

    shown = _HEREDOC.sub(without_file, command) if "<<" in command else command
    outside = _HEREDOC.sub(r"\1", command) if "<<" in command else command
    stages = _stages(_LEADING_CD.sub("", outside))
    written = {change.path for change in changes}
    changes += [Change(path) for words in stages for path in _targets(words) if path not in written]
    programs = [words[0] for words in stages]
    if programs and not changes and all(program in _READ_PROGRAMS for program in programs):
        files = [word for words in stages for word in words[1:] if re.fullmatch(r"(?!-|\d+,)[^*?$^]*[./][^*?$]*", word)]
        if len(files) == 1:
            whole = all(program in ("cat", "nl", "bat") for program in programs)
            lines = re.search(r"sed -n ['\"]?(\d{1,9}),[\d$]+p['\"]?(?: |$)", command)
            start = int(lines[1]) if lines else 1 if whole or programs == ["head"] else None
            return Action("read", tool, arguments, command, files[0], start, whole)
    kind: Kind = "search" if programs and programs[0] in _SEARCH_PROGRAMS else "command"
    return Action(kind, tool, arguments, shown, changes=tuple(changes))


def _stages(command: str) -> list[list[str]]:
    """The words of each simple command."""
    lexer = shlex.shlex(command[:4000].replace("\\\n", " "), posix=True, punctuation_chars="|&;>\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    stages: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("|&;\n"):
                stages.append([])
            else:
                stages[-1].append(word)
    except ValueError:
        stages.pop()
    return [words for words in stages if words]


def _targets(words: list[str]) -> list[str]:
    """The files that a simple command changes."""
    paths = [words[at + 1] for at, word in enumerate(words[:-1]) if word in (">", ">>")]
    if words[0] in ("sed", "perl") and any(re.match(r"-\w{0,2}i|--in-place", word) for word in words):
        end = words.index(">") if ">" in words else len(words)
        paths.append(words[end - 1 - words[end - 1].isdigit()])
    return [
        path for path in paths if len(path) < 300 and re.fullmatch(r"(?!/dev/)[\w./~-]*[./][\w./-]*[A-Za-z]\w*", path)
    ]
