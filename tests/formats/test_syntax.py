"""What the fixtures leave out: dialects, and skeletons that a format's own parser must accept."""

import json
import re
import sqlite3

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import pruner


def skeleton(text, language):
    return pruner.skeleton(text=text, language=language).text


documents = st.recursive(
    st.integers(0, 9) | st.text("ab \n", max_size=30),
    lambda inner: st.lists(inner, max_size=14) | st.dictionaries(st.text("klmn", min_size=1, max_size=2), inner),
    max_leaves=60,
)
lists = st.lists(documents, min_size=10, max_size=14)


@given(lists)
def test_a_json_skeleton_is_json_once_its_markers_are_deleted(items):
    shape = json.loads(re.sub(r"(?m)^ *// .*", "", skeleton(json.dumps({"a": items, "z": 1}, indent=2), "json")))
    assert list(shape) == ["a", "z"]


@given(lists)
def test_a_yaml_skeleton_loads_with_its_anchors(items):
    assert list(yaml.safe_load(skeleton(yaml.safe_dump({"a": items, "z": items[5]}), "yaml"))) == ["a", "z"]


@pytest.mark.parametrize(("language", "dump"), [("json", lambda data: json.dumps(data, indent=1)), ("yaml", yaml.dump)])
def test_keys_are_kept_to_four_levels(language, dump):
    shown = skeleton(dump({"one": {"two": {"three": {"four": {"five": 5, "six": 6}}}}}), language)
    assert "four" in shown
    assert "five" not in shown


ROUTINES = {
    "postgres": "CREATE FUNCTION app.{}(n int) RETURNS int AS $fn$\nBEGIN\n{}END\n$fn$ LANGUAGE plpgsql;\n",
    "mysql": "DELIMITER $$\nCREATE DEFINER=`a`@`%` PROCEDURE `{}`(IN n INT)\nBEGIN\n{}END$$\nDELIMITER ;\n",
    "sql server": "CREATE OR ALTER PROC [dbo].[{}] @n int\nAS\n{}GO\n",
    "sql server, altered": "ALTER PROCEDURE dbo.{}\n  @n AS int\nAS\nIF @n > 0 BEGIN\n  PRINT 1\nEND\n{}GO\n",
    "oracle": "create or replace procedure {}(n number) is\n  m number;\nbegin\n{}end;\n/\n",
}
STEPS = "  SELECT CASE WHEN n > 1 THEN 'end;' END FROM t; -- it's the end\n  DELETE FROM secret_steps;\n"


@pytest.mark.parametrize("routine", ROUTINES.values(), ids=ROUTINES)
def test_routines_fold_in_each_sql_dialect(tree, routine):
    table = "CREATE TABLE after_it (\n  id int\n);\n"
    tree({"a.sql": routine.format("first", STEPS) + routine.format("second", STEPS) + table})
    shown = pruner.skeleton("a.sql").text
    assert "secret_steps" not in shown
    assert shown.endswith(table)
    assert pruner.show("a.sql:first").count("secret_steps") == pruner.show("a.sql:second").count("secret_steps") == 1


def test_sqlite_runs_the_skeleton_of_a_dump():
    inserts = "".join(f"INSERT INTO t VALUES ({n}, 'it''s; here');\n" for n in range(50))
    trigger = "CREATE TRIGGER g AFTER DELETE ON t BEGIN\n" + "  UPDATE t SET n = 0;\n" * 4 + "END;\n"
    shown = skeleton(f"CREATE TABLE t (n, s);\n{inserts}{trigger}", "sql")
    assert (shown.count("INSERT"), shown.count("UPDATE")) == (1, 1)
    database = sqlite3.connect(":memory:")
    database.executescript(shown)
    assert database.execute("SELECT name FROM sqlite_master").fetchall() == [("t",), ("g",)]
    database.close()


@pytest.mark.parametrize("unfinished", ["CREATE TABLE a (b text DEFAULT 'x", "CREATE PROCEDURE a() BEGIN\n  SELECT 1;"])
def test_an_unfinished_sql_statement_does_not_take_in_the_next(tree, unfinished):
    tree({"a.sql": f"{unfinished}\nCREATE TABLE c (d text DEFAULT 'y');\n"})
    assert pruner.show("a.sql:c") == "CREATE TABLE c (d text DEFAULT 'y');\n"


def test_a_header_is_objective_c_by_its_text(tree):
    tree({"Pot.h": "@class Lid;\n@interface Pot : NSObject\n- (void)stir;\n@end\n", "pan.h": "int fry(void);\n"})
    assert [pruner.skeleton(name).language for name in ("Pot.h", "pan.h")] == ["objc", "c"]
    assert pruner.show("Pot.h:Pot.stir") == "- (void)stir;\n"


def test_one_broken_objective_c_method_costs_no_other(tree):
    whole = "- (void)stir {\n    [self turn];\n    [self rest];\n}\n"
    tree({"Pot.m": f"@implementation Pot\n\n- (void)boil {{\n    [self heat:(;\n}}\n\n{whole}\n@end\n"})
    assert pruner.show("Pot.m:Pot.stir") == whole


def test_a_scala_doc_comment_belongs_to_the_method_below_it(tree):
    below = "  /** Stirs. */\n  def stir =\n    turn()\n"
    tree({"Pot.scala": f"class Pot {{\n  def boil =\n    heat()\n\n{below}}}\n"})
    assert pruner.show("Pot.scala:boil") == "  def boil =\n    heat()\n"
    assert pruner.show("Pot.scala:stir") == below


def test_a_markdown_section_ends_at_the_next_heading_that_is_no_deeper(tree):
    section = "Tools\n-----\n\n````md\n## Not one\n```\n````\n<!--\n# Nor this\n-->\n### Spades ###\n"
    tree({"a.md": f"# Garden\n\n{section}## Seeds\n" + ">" * 2000})
    assert pruner.show("a.md:Tools") == section
    assert pruner.show("a.md:Spades") == "### Spades ###\n"
