import json
import shlex
import subprocess
import sys

import pytest

import pruner
from pruner import tokens
from pruner.report import write_pack_report
from tests.history.talks import module
from tests.report.pages import HOSTILE, TOKEN, assert_inert, card, rows, to_int

TASK = "`billing_tax_6` rounds the wrong way"


@pytest.fixture
def project(tree):
    names = ["shop/billing", "shop/cart", "shop/stock/shelf", "shop/stock/depot", "tests/test_cart"]
    files = {f"{name}.py": module(name.rpartition("/")[2]) for name in names}
    return tree(files | {"notes.txt": "Nothing of use.\n" * 400, "logo.png": b"\x89PNG\0"})


@pytest.fixture
def report(tmp_path_factory):
    return tmp_path_factory.mktemp("out") / "report.html"


def tile(page, path):
    return page.locator(f'.map button[title^="{path}:"]')


@pytest.mark.parametrize(
    "options", [("--budget", "900", "--task", TASK), ("--budget", "900"), ("--budget", "1m", "--format", "json")]
)
def test_the_pack_is_the_same_with_a_report(project, ctxprune, report, visit, options):
    plain, reported = ctxprune(".", *options), ctxprune(".", *options, "--report", report)
    assert (reported.returncode, reported.stdout, reported.stderr) == (0, plain.stdout, plain.stderr)
    page = visit(report)
    assert plain.stderr.split()[1] in page.locator(".figure").first.inner_text()
    assert rows(card(page, "In the pack"))
    assert bool(rows(card(page, "Just missed the budget"))) == ("900" in options)


def test_tiles_are_sized_by_tokens_and_coloured_by_detail(project, report, visit):
    result = write_pack_report(report, ".", budget=900, task=TASK)
    page, count = visit(report), tokens.load().count
    details = {"notes.txt": "omitted"} | {each.path: each.detail for each in result.files}
    assert len(set(details.values())) > 1
    densities = []
    for path, detail in details.items():
        size, box = count((project / path).read_text()), tile(page, path).bounding_box()
        assert f"{size:,} tokens" in tile(page, path).get_attribute("title")
        assert tile(page, path).get_attribute("class") == f"tile {detail}"
        densities.append(box["width"] * box["height"] / size)
    assert max(densities) / min(densities) < 1.3  # folders' titles take some room
    page.get_by_role("button", name="Pack only").click()
    assert page.locator(".tile").count() == len(result.files)
    assert rows(card(page, "Skipped")) == [["logo.png", "binary"]]


def test_a_symbol_opens_with_its_reasons_and_code(project, report, visit):
    write_pack_report(report, ".", budget=900, task=TASK)
    page, (best,) = visit(report), pruner.rank(".", task=TASK, top=1)
    card(page, "In the pack").locator(".link").first.click()
    chosen = page.locator("dialog .chosen")
    assert best.name == "billing_tax_6" == chosen.locator(".name").inner_text()
    assert all(reason in chosen.inner_text() for reason in best.signals)
    lines = (project / best.path).read_text().split("\n")[best.start_line - 1 : best.end_line]
    assert chosen.locator("pre:not(.gutter)").inner_text() == "\n".join(lines)


def test_what_just_missed_is_not_in_the_pack_and_its_command_brings_it_back(project, report, visit):
    result = write_pack_report(report, ".", budget=900, task=TASK)
    page = visit(report)
    missed = card(page, "Just missed the budget")
    assert all(shown != "whole" and to_int(lacks) > 0 for _, _, shown, lacks in rows(missed))
    missed.locator(".link").first.click()
    target = shlex.split(page.locator(".chosen code").first.inner_text())[2]
    (line,) = [line for line in pruner.show(target).split("\n") if "rate + order" in line][:1]
    assert line not in result.text


def test_the_keyboard_alone_reaches_a_file(project, report, visit):
    write_pack_report(report, ".", budget=900, task=TASK)
    page = visit(report)
    page.get_by_role("button", name="Pack only").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator(".trail b").inner_text() == "shop"
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    opened = page.locator("dialog h2").inner_text()
    assert opened in ("shop/billing.py", "shop/cart.py")
    page.keyboard.press("Escape")
    assert page.locator(":focus").get_attribute("title").startswith(opened)
    page.keyboard.press("Escape")
    assert page.locator(".trail b").inner_text() == project.name


def test_thousands_of_files_are_drawn_as_few_tiles_and_can_be_found(tree, report, visit):
    files = {f"data/d{number % 7}/note{number}.txt": f"note {number}\n" for number in range(2500)}
    tree(files | {"book.txt": "Words of no use.\n" * 14_000, "billing.py": module("billing")})
    write_pack_report(report, ".", budget=600, task=TASK)
    page = visit(report)
    assert page.locator(".tile").count() < 800
    assert tile(page, "billing.py").is_visible()
    page.get_by_role("searchbox").fill("NOTE2499")
    assert [row[0] for row in rows(card(page, "Files"))] == ["data/d0/note2499.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="its file names cannot hold markup")
def test_markup_in_code_paths_and_the_task_stays_text(tree, report, visit):
    path, code = f"a{HOSTILE}.py", f'def greet():\n    return """{HOSTILE}\u2028"""'
    tree({path: code + "\n", "__proto__/constructor": "text\n"})
    write_pack_report(report, ".", task=f"greet {HOSTILE}")
    page = visit(report)
    assert HOSTILE in page.locator("summary").inner_text()
    card(page, "Files").get_by_role("button", name="onerror").click()
    assert page.locator("dialog h2").inner_text() == path
    assert page.locator(".run pre:not(.gutter)").text_content() == code
    assert shlex.split(page.locator("dialog code").first.inner_text()) == ["ctxprune", "show", path]
    assert_inert(page)


def test_the_policy_stops_markup_and_scripts_that_are_not_the_pages_own(project, report, visit):
    write_pack_report(report, ".", budget=900)
    report.write_text(report.read_text("utf-8").replace("<main>", "<script>window.ran = 1</script><main>"), "utf-8")
    page = visit(report)
    assert page.evaluate("window.ran") is None
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch { return 'refused' } }") == "refused"
    assert "Content Security Policy" in visit.trouble[0]
    visit.trouble.clear()


def test_it_follows_the_readers_colour_scheme(project, report, visit):
    write_pack_report(report, ".", budget=900)
    page, brightness = visit(report), {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.evaluate("['color', 'backgroundColor'].map(key => getComputedStyle(document.body)[key])")
        ink, paper = (sum(json.loads(f"[{colour[4:-1]}]")) / 3 for colour in colours)
        brightness[scheme] = paper - ink
    assert brightness["light"] > 150 > -150 > brightness["dark"]


@pytest.mark.parametrize("budget", [150, 16_000])
def test_secrets_are_masked(tree, report, budget):
    tree(
        {
            "a.py": f'print("{TOKEN}")\n\n{module("billing")}',
            ".env": "SALT=pepper99\n",
            "b.yaml": "password: hunter22\n",
        }
    )
    write_pack_report(report, ".", budget=budget, task=f"print password fails with {TOKEN}")
    text = report.read_text("utf-8")
    assert "masked-secret" in text
    assert not any(secret in text for secret in (TOKEN[:12], "pepper99", "hunter22"))


def test_a_report_is_not_packed_by_the_next_run(project):
    write_pack_report("report.html", ".", budget=900)
    assert ("report.html", "generated") in [(each.path, each.reason) for each in pruner.pack(".").skipped]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--report", "shop/cart.py"), "must end in .html"),
        ((".", "--report", "nowhere/a.html"), "no such folder"),
        ((".", "--report", "a.html", "-o", "a.html"), "another name"),
    ],
)
def test_a_bad_name_is_refused(project, ctxprune, args, message):
    done = ctxprune(*args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert (project / "shop/cart.py").read_text() == module("cart")


def test_other_runs_do_not_import_the_report(project):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "pruner", "."], capture_output=True, check=True)
    assert b"pruner.packing.api" in done.stderr
    assert b"pruner.report" not in done.stderr


def test_a_large_tree_marks_the_sizes_that_it_estimates(project, report, visit, monkeypatch):
    monkeypatch.setattr("pruner.report.repository._COUNTED_BYTES", 1)
    write_pack_report(report, ".", budget=900, task=TASK)
    sizes = {row[0]: row[-1] for row in rows(card(visit(report), "Files"))}
    assert sizes["notes.txt"].startswith("≈")
    assert to_int(sizes["shop/billing.py"]) == tokens.load().count(module("billing"))
