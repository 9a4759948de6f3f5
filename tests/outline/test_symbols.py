from pathlib import Path

import pytest

from pruner.outline import language_for, language_named, outline

FIXTURES = Path(__file__).parents[2] / "fixtures"


def outline_of(fixture, **options):
    return outline((FIXTURES / fixture).read_text(encoding="utf-8"), language_for(fixture), **options)


def symbol(fixture, name):
    return [each for each in outline_of(fixture).symbols if each.qualified_name == name][-1]


@pytest.mark.parametrize(
    ("fixture", "name", "kind", "reference"),
    [
        ("python/ferry.py", "depth", "function", "source.depth"),
        ("python/ferry.py", "Timetable.first", "method", "functools.cached_property"),
        ("javascript/no-shouting.js", "Tally.add", "method", "seen.get"),
        ("javascript/no-shouting.js", "Identifier", "method", "isLoud"),
        ("javascript/no-shouting.js", "counts a name twice", "test", "tally.add"),
        ("typescript/greenhouse.ts", "Controller.adjust", "method", "self.target"),
        ("typescript/greenhouse.ts", "mean", "function", "?.filter"),
        ("tsx/Scoreboard.tsx", "Scoreboard", "function", "Badge"),
        ("go/lockers.go", "Bank.Store", "method", "self.Lock"),
        ("rust/metronome.rs", "Metronome.period", "method", "Duration.from_secs"),
        ("java/Library.java", "Library.Library", "method", "self.open"),
        ("c/thermostat.c", "thermostat_follow", "function", "curve_at"),
        ("cpp/route.h", "Route.length", "method", "geo.distance"),
        ("csharp/Bakery.cs", "Bakery.BakeAsync", "method", "Spare"),
        ("ruby/apiary.rb", "Hive.swarm", "method", "from.requeen"),
        ("php/Cinema.php", "Showing.__construct", "method", "super.__construct"),
        ("kotlin/Laundry.kt", "Laundry.init", "method", "self.unlock"),
        ("swift/Lighthouse.swift", "Lighthouse.init", "method", "super.init"),
    ],
)
def test_kinds_owners_and_references(fixture, name, kind, reference):
    found = symbol(fixture, name)
    assert found.kind == kind
    assert reference in found.references


@pytest.mark.parametrize(
    ("fixture", "name", "bases"),
    [
        ("python/ferry.py", "Tides", ("Protocol",)),
        ("javascript/no-shouting.js", "Report", ("Tally",)),
        ("go/lockers.go", "Bank", ("sync.Mutex",)),
        ("rust/metronome.rs", "Metronome", ("Pulse",)),
        ("java/Library.java", "Library", ("Building", "Iterable")),
        ("cpp/route.h", "Route", ("Track",)),
        ("csharp/Bakery.cs", "Bakery", ("Shop", "IDisposable")),
        ("ruby/apiary.rb", "Apiary.Hive", ("Box", "Enumerable")),
        ("php/Cinema.php", "Showing", ("Event", "Priced", "Numbered")),
        ("kotlin/Laundry.kt", "Laundry", ("Room",)),
        ("swift/Lighthouse.swift", "Lighthouse", ("Equatable",)),
    ],
)
def test_bases(fixture, name, bases):
    assert symbol(fixture, name).bases == bases


@pytest.mark.parametrize(
    ("fixture", "private", "public"),
    [
        ("javascript/no-shouting.js", "Report.#lines", "Report.text"),
        ("typescript/greenhouse.ts", "Controller.vent", "Controller.adjust"),
        ("go/lockers.go", "newBank", "Bank"),
        ("java/Library.java", "Library.byDate", "Library.lend"),
        ("c/thermostat.c", "curve_at", "thermostat_step"),
        ("cpp/route.h", "Route.measure", "Route.operator[]"),
        ("ruby/apiary.rb", "Hive.label", "Hive.harvest"),
        ("php/Cinema.php", "Showing.isFree", "Showing.price"),
        ("kotlin/Laundry.kt", "Laundry.split", "Laundry.washAll"),
        ("swift/Lighthouse.swift", "Lighthouse.colour", "Lighthouse.isLit"),
    ],
)
def test_private(fixture, private, public):
    assert symbol(fixture, private).private
    assert not symbol(fixture, public).private


def test_export_lists_mark_their_names():
    assert symbol("python/ferry.py", "fare").exported
    assert not symbol("python/ferry.py", "total").exported


def test_a_span_takes_in_comment_and_decorator():
    depth = symbol("python/ferry.py", "depth")
    assert (depth.start, depth.doc, depth.name_line, depth.end) == (76, (76, 76), 78, 81)
    assert outline_of("python/ferry.py").symbols[depth.parent].name == "cached_tides"


def test_constructors_define_fields_and_other_methods_do_not():
    text = "class A:\n  def __init__(self):\n    self.x = 1\n    self.x = 2\n  def f(self):\n    self.y = z = 1\n"
    symbols = outline(text, language_named("python")).symbols
    assert [(each.qualified_name, each.start) for each in symbols if each.kind == "field"] == [("A.x", 3)]


def test_leaving_out_references_changes_nothing_else():
    full, quick = outline_of("java/Library.java"), outline_of("java/Library.java", references=False)
    assert not any(each.references for each in quick.symbols)
    assert (quick.folds, quick.imports) == (full.folds, full.imports)
    assert [each.bases for each in quick.symbols] == [each.bases for each in full.symbols]
