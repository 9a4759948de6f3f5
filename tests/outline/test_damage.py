"""Files that are half edited, enormous or strange."""

import ast
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pruner.errors import PrunerError
from pruner.outline import grammar, language_named, outline
from pruner.outline.languages import all_languages
from pruner.outline.markers import MARKER

# A class whose first method has a line of our choosing, followed by a sound method.
CLASSES = {
    "python": "class A:\n    def first(self):\n        go()\n        LINE\n\n"
    "    def second(self):\n        x()\n        gone()\n",
    "ruby": "class A\n  def first\n    go()\n    LINE\n  end\n\n  def second\n    x()\n    gone()\n  end\nend\n",
    **{
        name: f"{opening} {{\n  {word}first() {{\n    go();\n    LINE\n  }}\n\n"
        f"  {word}second() {{\n    x();\n    gone();\n  }}\n}}{end}\n"
        for name, opening, word, end in [
            ("javascript", "class A", "", ""),
            ("typescript", "class A", "", ""),
            ("java", "class A", "void ", ""),
            ("csharp", "class A", "void ", ""),
            ("cpp", "class A", "void ", ";"),
            ("rust", "impl A", "fn ", ""),
            ("kotlin", "class A", "fun ", ""),
            ("swift", "class A", "func ", ""),
            ("php", "<?php\nclass A", "function ", ""),
        ]
    },
}


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize(
    "line",
    ["call(a, [b,", "if (a) {", "}", 'say("oops', "\n<<<<<<< HEAD\n        one(\n=======\n        two(\n>>>>>>> topic"],
)
def test_the_method_after_the_damage_is_a_symbol_with_a_folded_body(name, line, skeleton_of):
    text = CLASSES[name].replace("LINE", line)
    found = outline(text, language_named(name))
    assert found.has_error
    assert {"A.first", "A.second"} <= {each.qualified_name for each in found.symbols}
    assert "second" in skeleton_of(text, name)
    assert "gone" not in skeleton_of(text, name)


def test_a_function_without_its_closing_brace_is_a_symbol():
    text = "int first(void) {\n  a();\n  b();\n\nint second(void) {\n  c();\n  d();\n}\n"
    symbols = outline(text, language_named("c")).symbols
    assert [(each.name, each.start, each.end, each.parent) for each in symbols] == [
        ("first", 1, 3, -1),
        ("second", 5, 8, -1),
    ]


def test_both_sides_of_a_conflict_keep_their_definitions(skeleton_of):
    text = "<<<<<<< HEAD\ndef ours():\n    a()\n    b()\n=======\ndef theirs():\n    c()\n    d()\n>>>>>>> topic\n"
    assert skeleton_of(text, "python") == (
        "<<<<<<< HEAD\ndef ours():\n    ...  # 3-4\n=======\ndef theirs():\n    ...  # 7-8\n>>>>>>> topic\n"
    )


def test_an_unclosed_docstring_hides_nothing(skeleton_of):
    text = 'def a():\n    """Open\n    x()\n\ndef b():\n    y()\n    z()\n\ndef c():\n    """Shut."""\n    w()\n'
    assert [each.name for each in outline(text, language_named("python")).symbols] == ["a", "b", "c"]
    assert "def b():\n    ...  # 6-7" in skeleton_of(text, "python")


def test_an_unclosed_comment_hides_nothing(skeleton_of):
    text = "/* Adds two numbers, and is the first of many functions\nint add(void);\n/* Next. */\nint sub(void);\n"
    assert "int add(void);" in skeleton_of(text, "c")


@pytest.mark.parametrize("name", all_languages())
@pytest.mark.parametrize("text", ["", "\n\n", "\0\x0c\u2028\ud800", ")", "é" * 5])
def test_odd_text_is_left_as_it_is(name, text, skeleton_of):
    assert skeleton_of(text, name) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("python", "def first(): pass\nx = " + "[\n" * 10_000 + "]\n" * 10_000),
        ("python", "def first(): pass\nx = " + "(" * 10_000),
        ("javascript", "function first() {}\n" + "f(() => {\n" * 10_000 + "})\n" * 10_000),
        ("javascript", "function first() {}\nx" + ".a()" * 10_000),
        ("c", "void first(void) {}\nvoid f(void)" + "{\n" * 10_000 + "}\n" * 10_000),
    ],
    ids=["lists", "unclosed", "callbacks", "chain", "blocks"],
)
def test_nesting_ten_thousand_deep(name, text):
    assert outline(text, language_named(name)).symbols[0].name == "first"


def test_a_line_of_a_million_characters_is_clipped(skeleton_of):
    text = f"名前 = [{'1, ' * 170_000}]; LOGO = '{'é' * 500_000}'\ndef after(): pass\n"
    skeleton = skeleton_of(text, "python")
    assert skeleton == "名前 = [\n  # ... 1-1\n]; LOGO = '... 1-1 clipped'\ndef after(): pass\n"
    assert len(MARKER.findall(skeleton)) == 2
    ast.parse(skeleton)


def test_a_clip_keeps_the_definitions_on_its_line(skeleton_of):
    filler = "work();" * 100
    skeleton = skeleton_of(f"function a(){{{filler}}}function b(){{{filler}function c(){{}}}}", "javascript")
    assert skeleton.startswith("function a(){\n  // ... 1-1\n}function b(){")
    assert skeleton.endswith("function c(){}}")


def test_a_parse_that_takes_too_long_is_cut_off(monkeypatch):
    monkeypatch.setattr(grammar, "SECONDS", -100)
    with pytest.raises(PrunerError, match="cut off"):
        outline("x = 1\n" * 10_000, language_named("python"))


def test_ctrl_c_comes_out_as_itself_while_the_parser_asks_for_text(monkeypatch):
    def interrupt(frame, event, _):
        if event == "call" and frame.f_code.co_name == "read" and frame.f_locals.get("at"):
            raise KeyboardInterrupt

    monkeypatch.setattr(grammar, "_CHUNK", 200)
    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            outline("def f():\n" + "    1 + 2 - 3\n" * 200, language_named("python"))
    finally:
        sys.setprofile(None)


def test_threads_get_the_same_outlines():
    jobs = [(text.replace("LINE", "call(a,") * 20, language_named(name)) for name, text in CLASSES.items()] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: outline(*job), jobs)) == [outline(*job) for job in jobs]


def test_a_comment_after_the_closing_brace_does_not_hide_the_brace(skeleton_of):
    text = "function f() {\n  a()\n  b()\n} // end\n\nf()\n"
    assert skeleton_of(text, "javascript") == "function f() {\n  // ... 2-3\n} // end\n\nf()\n"


def test_a_return_type_on_its_own_line_stays_with_a_damaged_function():
    text = "static void\nfirst(int a) {\n  EACH(a, in) {\n    b();\n  }\n}\n"
    assert [(each.name, each.start, each.end) for each in outline(text, language_named("c")).symbols] == [
        ("first", 1, 6)
    ]


MACROS = """\
namespace store {
STORE_BEGIN_NAMESPACE
STORE_API STORE_COLD const Shelf kEmpty = Shelf();

class Shelf {
 public:
  Box* _Nullable Find(const Label& __restrict label) const STORE_NO_CHECKS {
    int place = Place(label);
    return boxes_[place];
  }

 private:
  Box* boxes_ GUARDED_BY(lock_);
};

void Close(Handle* handle) {
  Shelf* shelf = container_of(handle, struct Shelf, handle);
  if (!shelf) goto done;
  Free(shelf);
done:
  Release(handle);
}
STORE_END_NAMESPACE
}
"""


def test_macros_that_the_grammar_cannot_parse_cost_no_name_or_fold():
    found = outline(MACROS, language_named("cpp"))
    spans = {each.qualified_name: (each.start, each.end) for each in found.symbols}
    assert spans == {
        "store": (1, 24),
        "kEmpty": (3, 3),
        "Shelf": (5, 14),
        "Shelf.Find": (7, 10),
        "Shelf.boxes_": (13, 13),
        "Close": (16, 22),
    }
    assert [(fold.start, fold.end) for fold in found.folds] == [(8, 9), (17, 21)]


def test_declarators_define_only_what_their_statement_does():
    text = """\
typedef int (*Visit)(int each(int));
int (largest)(int a, int compare(int, int));
struct Name {
  operator std::string() const;
  int size(int per(int)) const;
};
"""
    found = [(each.qualified_name, each.kind) for each in outline(text, language_named("cpp")).symbols]
    assert found == [
        ("Visit", "type"),
        ("largest", "function"),
        ("Name", "struct"),
        ("Name.operator std::string", "method"),
        ("Name.size", "method"),
    ]


def test_a_half_typed_declaration_does_not_take_in_the_next():
    found = outline("void AppendE\n\nstd::string Format(int number);\n", language_named("cpp"))
    assert ("Format", 3) in [(each.qualified_name, each.start) for each in found.symbols]


def test_a_condition_on_the_first_line_is_hidden_from_the_grammar_too():
    text = "#if A\nint f(int a) {\n#endif\n  first_step(a);\n  second_step(a);\n}\n"
    assert [(each.name, each.end) for each in outline(text, language_named("c")).symbols] == [("f", 6)]


def test_exports_inside_a_wrapper_stay(skeleton_of):
    text = "(function () {\n  a();\n  b();\n  module.exports = api;\n})();\n"
    assert skeleton_of(text, "javascript") == "(function () {\n  // ... 2-3\n  module.exports = api;\n})();\n"


def test_without_recovery_damaged_text_has_symbols_but_no_folds():
    found = outline(CLASSES["python"].replace("LINE", "x = = 1"), language_named("python"), recover=False)
    assert found.symbols[0].name == "A"
    assert not found.folds


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cpp", "class dllexport Box {\npublic:\n  int width;\n  int height;\n};\n"),
        ("cpp", "DECLARE_CLASS(Box) {\n  int width;\n  int height;\n};\n"),
        ("c", "struct ALIGNED(8) box {\n  int width;\n  int height;\n};\n"),
        ("kotlin", "class Box(s: Shape) : Shape by s {\n  val width = 1\n  val height = 2\n}\n"),
        ("kotlin", "@A(1) @B\n@C\n@D\nopen class Box {\n  val width = 1\n  val height = 2\n}\nfun f() {}\n"),
        ("ruby", "Box = Struct.new(:a) do\n  WIDTH = 1\n  attr_reader :height\nend\n"),
    ],
)
def test_members_that_the_grammar_takes_for_code_stay(name, text, skeleton_of):
    assert skeleton_of(text, name) == text
