"""Telling from a tool's output whether it failed, and why."""

import re

STATUS = re.compile(
    r"(?:^(?:Error: )?Exit code:? |exited with (?:code|status) |^<returncode>|\"exit_code\": ?|^exit status )"
    r"(-?\d{1,9})",
    re.MULTILINE,
)
_ERROR = re.compile(
    r"^(?:E  |\W*(?:FAIL|panic:|fatal:|not ok |Traceback |[✗✕×] ))|(?:Error|Exception)(?::|$)"
    r"|error(?:\[\w+\]| TS\d+)?:|FAILED\b|ERROR\b|FATAL\b|(?<![\d.])[1-9]\d* (?:failed|failing|errors?)\b"
    r"|\.\w+:\d+:\d+: |command not found|No such file|Permission denied|<tool_use_error>"
)
_HINT = re.compile(r"rror|ERROR|FAIL|FATAL|fail|xception|panic|fatal|not |Trace|[✗✕×]|:\d|No such|denied|E  ")
_REFUSAL = re.compile(r"\W*(?:error|tool_use_error|could not|failed|file does not exist|apply_patch \w+ failed)", re.I)


def is_error(line: str) -> bool:
    return bool(_HINT.search(line) and _ERROR.search(line))  # the first is far quicker


def reports_failure(kind: str, text: str) -> bool:
    is_content = kind == "read" and len(text) > 300
    status = None if is_content else STATUS.search(text[:300]) or STATUS.search(text[-120:])
    if status and status[1] != "0":
        return kind != "search"  # for a search, 1 is only "no match"
    if kind == "command":
        return not status and bool(error_line(text[-2000:]))
    return not is_content and _REFUSAL.match(text[:300]) is not None


def error_line(text: str) -> str:
    """The line that says most about a failure: an exception's message, or else the first error."""
    lines = [line for line in text[-20_000:].split("\n") if is_error(line[:300]) and not line.startswith("Traceback")]
    raised = [line for line in lines if re.search(r"(?:Error|Exception): ", line)]
    return (raised[-1:] or lines or [""])[0]
