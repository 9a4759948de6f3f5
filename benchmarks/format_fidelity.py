"""The checks of outline_fidelity.py, with independent readers for the languages of docs/more-languages.md.

pip install graphql-core markdown-it-py pglast python-hcl2 pyyaml tinycss2
python -m benchmarks.format_fidelity lua=~/src/telescope.nvim sql=~/src/sakila [-v] [--ctags PROGRAM]
"""

import contextlib
import json
import re
import sqlite3
import subprocess
import tomllib
from collections.abc import Callable, Iterator

import graphql
import hcl2
import markdown_it
import pglast
import tinycss2
import yaml

from benchmarks import outline_fidelity
from pruner.outline import Language, outline

Definitions = Iterator[tuple[int, str]]
KEY_DEPTH = 4


def by_pattern(pattern: str) -> Callable[[str], Definitions]:
    def read(text: str) -> Definitions:
        for match in re.finditer(pattern, text, re.MULTILINE):
            yield text.count("\n", 0, match.start(1)) + 1, match[1]

    return read


def graphql_definitions(text: str) -> Definitions:
    for definition in graphql.parse(text).definitions:
        for node in (definition, *(getattr(definition, "fields", None) or ())):
            if name := getattr(node, "name", None):
                yield name.loc.start_token.line, name.value


def css_rules(text: str) -> Definitions:
    def walk(rules: list) -> Definitions:
        for rule in rules:
            if rule.type == "qualified-rule":
                yield rule.source_line, tinycss2.serialize(rule.prelude)
            if getattr(rule, "content", None) and "keyframes" not in getattr(rule, "at_keyword", ""):
                yield from walk(tinycss2.parse_blocks_contents(rule.content))

    return walk(tinycss2.parse_stylesheet(text))


def headings(text: str) -> Definitions:
    without_front_matter = re.sub(r"\A---\n(?s:.*?)\n---$", lambda m: "\n" * m[0].count("\n"), text, flags=re.M)
    for token in markdown_it.MarkdownIt().parse(without_front_matter):
        if token.type == "heading_open" and token.map:
            yield token.map[0] + 1, token.tag


def yaml_keys(text: str) -> Definitions:
    """The keys that mappings alone lead to. JSON is read as YAML too, which gives line numbers."""

    def walk(node: yaml.Node, depth: int) -> Definitions:
        for key, value in node.value if isinstance(node, yaml.MappingNode) and depth else ():
            yield key.start_mark.line + 1, str(key.value)
            yield from walk(value, depth - 1)

    with contextlib.suppress(yaml.YAMLError):
        for document in load_yaml(text):
            yield from walk(document, KEY_DEPTH)


def load_yaml(text: str) -> list[yaml.Node]:
    return list(yaml.compose_all(text, yaml.CSafeLoader))


def load_json(text: str) -> object:
    """Strict JSON, but for whole-line comments."""
    return json.loads(re.sub(r"(?m)^\s*//.*", "", text))


def load_sql(text: str) -> object:
    """By PostgreSQL's own parser, or else by SQLite's."""
    try:
        return pglast.parser.parse_sql_json(text.replace("@extschema@", "extschema"))
    except pglast.Error:
        pass
    # The script is only compiled, so it cannot act, and tables that it expects are no fault of its syntax.
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        statement = ""
        for part in text.split(";"):
            statement += part + ";"
            if sqlite3.complete_statement(statement):
                try:
                    database.execute(f"EXPLAIN {statement}")
                except sqlite3.Error as error:
                    if re.search("syntax error|unrecognized token", str(error)) and _has_code(statement):
                        raise
                statement = ""
    return None


def _has_code(statement: str) -> bool:
    return bool(re.sub(r"--.*|/\*(?s:.*?)\*/|[\s;]", "", statement))


def load_bash(text: str) -> object:
    return subprocess.run(["bash", "-n"], input=text.encode(), capture_output=True, check=True)


_SCALA_MODIFIERS = r"(?:(?:final|sealed|abstract|implicit|override|case|inline|(?:private|protected)(?:\[\w+\])?) )*"
_DART_TYPE = r"(?:(?:abstract|base|final|sealed|interface|mixin) )*(?:class|mixin|enum|extension|typedef) "
_DART_FUNCTION = (
    r" *(?:(?:static|external) )?(?:(?:void|bool|int|double|dynamic|factory|[A-Z]\w*(?:<.*>)?)\?? )(?:[gs]et )?"
    r"(?!Function\b)(?=[\w.]+(?:<.*>)?\(|(?<=get ))"
)
_SCRIPT = r"^\s*(?:export )?(?:(?:async )?function\*? |(?:async )?(?=(?!if|for|while|switch)\w+\([^()]*\) \{$))(\w+)"

# Languages that are not here are read by Universal Ctags.
DEFINITIONS: dict[str, Callable[[str], Definitions]] = {
    "scala": by_pattern(rf"^ *(?:@\w+ )*{_SCALA_MODIFIERS}(?:def|class|trait|object|enum|type) ([^\s(\[:]+)"),
    "dart": by_pattern(rf"^(?:{_DART_TYPE}|{_DART_FUNCTION})(\w+)"),
    "zig": by_pattern(
        r"^\s*(?:(?:pub|inline|export|extern) )*(?:fn |const (?=\w+ = (?:\w+ )?(?:struct|enum|union)\b))(\w+)"
    ),
    "sql": by_pattern(
        r"(?i)^[ \t]*CREATE\s+(?:[\w=]+\s+){0,4}?(?:TABLE|VIEW|INDEX|FUNCTION|PROCEDURE|TRIGGER|TYPE|DOMAIN|SEQUENCE)"
        r"\s+(?:IF NOT EXISTS\s+)?(\S+)"
    ),
    "graphql": graphql_definitions,
    "hcl": by_pattern(r'^(\w+(?: "[^"]*")*) \{'),
    "css": css_rules,
    "vue": by_pattern(_SCRIPT),
    "svelte": by_pattern(_SCRIPT),
    "markdown": headings,
    "json": yaml_keys,
    "yaml": yaml_keys,
    "toml": by_pattern(r"^\[+([^\]\n]+)\]+$"),
    "ipython": by_pattern(r"^ *(?:async def|def|class) (\w+)"),
}
# Each raises on text that does not parse. Languages that are not here are checked by their grammar.
PARSERS: dict[str, Callable[[str], object]] = {
    "bash": load_bash,
    "sql": load_sql,
    "graphql": graphql.parse,
    "hcl": hcl2.parses,
    "json": load_json,
    "yaml": load_yaml,
    "toml": tomllib.loads,
}


def parses(text: str, language: Language) -> bool:
    if language.name == "markdown":
        return False  # any text is Markdown, so there is nothing to check
    if language.name == "ipython":
        return outline_fidelity.python_tree(re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text)) is not None
    if language.name not in PARSERS:
        return not outline(text, language, references=False).has_error  # embedded scripts and styles count too
    try:
        PARSERS[language.name](text)
    except Exception:  # each parser has errors of its own
        return False
    return True


if __name__ == "__main__":
    outline_fidelity.main(__doc__, DEFINITIONS, parses)
