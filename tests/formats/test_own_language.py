"""A user's own query file, through the command."""

import json

import pytest

SOLIDITY = """\
; extensions: .sol
; comment: // {}

(contract_declaration name: (_) @name body: (_) @members) @definition.class
(function_definition name: (_) @name) @definition.function
(function_body) @body
"""
JAR = """\
contract Jar {
    function tip(uint amount) public {
        require(amount > 0);
        total += amount;
    }
}
"""


@pytest.fixture
def add_query(private_home):
    def add(name, text):
        folder = private_home / "config" / "ctxprune" / "queries"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.scm").write_text(text)

    return add


def test_a_query_file_adds_a_language_even_to_a_warm_cache(tree, ctxprune, add_query):
    tree({"Jar.sol": JAR})

    def best():
        return json.loads(ctxprune("rank", ".", "--task", "tip amount", "--format", "json").stdout)[0]

    assert best()["kind"] == "chunk"
    add_query("solidity", SOLIDITY)
    assert (best()["kind"], best()["start_line"], best()["end_line"]) == ("method", 2, 5)
    assert "public {\n        // ... 3-4\n    }" in ctxprune("skeleton", "Jar.sol").stdout
    assert ctxprune("show", "Jar.sol:Jar.tip").stdout.splitlines() == JAR.splitlines()[1:5]


def test_a_language_needs_no_grammar(tree, ctxprune, add_query):
    tree({"door.bas": "Sub Knock()\n  Beep\n  Beep\nEnd Sub\n"})
    pattern = r"(?<definition_function> ^Sub [ ] (?<name> \w+ ) .* \n (?<body> (?s:.*?) ) ^End [ ] Sub )"
    add_query("basic", f"; extensions: .bas\n; grammar: regex\n\n{pattern}\n")
    assert ctxprune("skeleton", "door.bas").stdout == "Sub Knock()\n  ... 2-3\nEnd Sub\n"
    assert "Beep" in ctxprune("show", "door.bas:Knock").stdout


@pytest.mark.parametrize(("pattern", "cause"), [("(?<bdy> x )", "unknown capture @bdy"), ("(?<body> x", "missing )")])
def test_a_wrong_expression_is_named_in_one_line(tree, ctxprune, add_query, pattern, cause):
    tree({"door.bas": "x\n"})
    add_query("basic", f"; extensions: .bas\n; grammar: regex\n\n{pattern}\n")
    done = ctxprune("skeleton", "door.bas")
    assert done.returncode == 1
    assert f"basic.scm: {cause}" in done.stderr
    assert done.stderr.count("\n") == 1
