import json

import pytest

import pruner
from pruner.proxy.store import Compacted, Store, default_path
from pruner.report import write_history_report
from tests.history import talks
from tests.report.pages import HOSTILE, TOKEN, assert_inert, card, rows, to_int


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.html"


def compacted(report, history, budget):
    done = pruner.compact(history, budget)
    write_history_report(report, [done.event], before=history, after=done.history)
    return done


@pytest.mark.parametrize("format", talks.FORMATS)
def test_the_page_adds_up_and_the_output_is_unchanged(ctxprune, tmp_path, report, visit, format):
    history = talks.body(talks.work(6), format)
    (path := tmp_path / "talk.json").write_text(json.dumps(history))
    plain, reported = ctxprune("compact", path, "-b", "800"), ctxprune("compact", path, "-b", "800", "--report", report)
    assert (reported.returncode, reported.stdout) == (0, plain.stdout)
    page, done = visit(report), pruner.compact(history, "800")
    kinds = rows(card(page, "Tokens by kind"))
    assert [sum(to_int(row[at]) for row in kinds) for at in (2, 3)] == [done.tokens_before, done.tokens_after]
    assert page.locator(".turn").count() == 6 * 3 + 1 + (format in ("openai", "ollama"))
    assert card(page, "Summary").locator("pre").text_content() == talks.summary_of(talks.items(done.history)).strip()


@pytest.mark.parametrize(("budget", "fate"), [("800", "summarized"), ("16k", "trimmed")])
def test_each_cut_message_has_a_command_that_brings_it_back(report, visit, budget, fate):
    history = talks.chat(talks.work(8))
    compacted(report, history, budget)
    messages = card(visit(report), "Messages")
    messages.get_by_role("button", name=fate).click()
    assert rows(messages)
    for number, *_, shown_fate, command in rows(messages):
        original, recalled = history[to_int(number) - 1]["content"], pruner.show(command.removeprefix("ctxprune show "))
        assert shown_fate == fate
        assert original in recalled
        assert recalled.count("--- message") == (fate == "summarized")


def test_a_trimmed_message_shows_both_texts(report, visit):
    done = compacted(report, talks.chat(talks.work(8)), "16k")
    page = visit(report)
    page.get_by_role("button", name="trimmed").click()
    card(page, "Messages").locator(".link").first.click()
    after, before = page.locator("dialog pre").all_text_contents()
    assert after[:1000] in talks.text_of(done.history)
    assert after.startswith("[ctxprune:") and not before.startswith("[ctxprune:")


def test_the_keyboard_opens_a_turn_and_the_running_total_grows(report, visit):
    compacted(report, talks.chat(talks.work(4)), "800")
    page = visit(report)
    page.get_by_role("button", name="Running total").focus()
    for key in ("Enter", "Tab", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.locator("dialog h2").inner_text() == "Turn 3"
    assert "def part0_total_0" in page.locator("dialog").inner_text()
    heights = page.locator(".turn").evaluate_all("bars => bars.map(bar => -bar.lastChild.offsetTop)")
    assert heights == sorted(heights) and heights[0] < heights[-1]


def test_a_long_history_shares_bars_and_lists_a_part_at_a_time(ctxprune, report, visit):
    history = talks.chat([talks.shell(f"echo {number}", str(number)) for number in range(600)])
    done = ctxprune("compact", "-", "--stats", "--report", report, stdin=json.dumps(history))
    assert "1,202 messages" in done.stdout
    page = visit(report)
    messages = card(page, "Messages")
    assert (page.locator(".turn").count(), len(rows(messages))) == (201, 25)
    messages.get_by_role("button", name="Show more").click()
    assert len(rows(messages)) == 225
    messages.get_by_role("searchbox").fill("echo 599")
    assert [row[0] for row in rows(messages)] == ["1,201", "1,202"]


def test_a_managers_events_share_a_page(report, visit):
    manager, history = pruner.HistoryManager("12k"), talks.chat([])
    for number in range(10):
        history = manager.prepare(history + talks.messages(talks.work(1, number), tag=f"r{number}"))
    assert len(manager.events) > 1
    write_history_report(report, manager.events)
    page, first = visit(report), manager.events[0]
    assert [to_int(row[4]) for row in rows(card(page, "Compactions"))] == [
        e.tokens_before for e in manager.events[::-1]
    ]
    page.get_by_role("button", name="Compaction 1", exact=True).click()
    assert f"{first.tokens_before:,}" in page.locator(".figure").first.inner_text()
    assert {row[2].split()[-1] for row in rows(card(page, "Archived originals"))} == set(first.archived)
    with pytest.raises(pruner.PrunerError, match="not the history"):
        write_history_report(report, manager.events, before=talks.chat([]))


def test_stats_draws_the_proxys_compactions(ctxprune, report, visit):
    assert ctxprune("stats", "--report", report).returncode == 0
    assert card(visit(report), "No compactions").is_visible()
    store = Store(default_path())
    for before in (9000, 8000):
        store.enter(Compacted(1e9, "c1", HOSTILE, "threshold", "trim", before, 2000, {"read": before - 2000}))
    store.close()
    assert ctxprune("stats", "--report", report).stdout == ctxprune("stats").stdout
    page = visit(report)
    assert [row[-1] for row in rows(card(page, "Compactions"))] == ["75%", "78%"]
    assert rows(card(page, "Removed, by kind")) == [["read", "", "6,000"]]
    assert_inert(page)


def test_markup_in_messages_stays_text(report, visit):
    turns = [talks.user(HOSTILE), talks.reply("\ud83d", (HOSTILE, {"a": HOSTILE}, HOSTILE)), *talks.work(4)]
    compacted(report, talks.chat(turns), "800")
    page = visit(report)
    assert HOSTILE in card(page, "Summary").inner_text()
    page.locator(".turn").nth(3).click()
    assert page.locator("dialog pre").last.inner_text() == HOSTILE
    assert_inert(page)


@pytest.mark.parametrize("budget", ["800", "1200", "8k", "1m"])
@pytest.mark.parametrize("with_text", [True, False])
def test_secrets_are_masked(report, budget, with_text):
    turns = [
        talks.user(f"Use {TOKEN} for this."),
        talks.user("DB_PASSWORD=hunter22\nHOST=db"),
        talks.user("x" * 50 + ' password = "tiger lily and many more words, past the label"'),
        talks.shell("cat .env", "SALT=pepper99\n" + talks.log(40)),
        talks.shell("cat app.yaml", "password: swordfish7\n" + talks.log(40)),
        talks.shell(f"login {TOKEN}", "x " * 1995 + TOKEN),
        *talks.work(3),
    ]
    done = pruner.compact(history := talks.chat(turns), budget)
    write_history_report(report, [done.event], **{"before": history, "after": done.history} if with_text else {})
    text = report.read_text("utf-8")
    assert "masked-secret" in text
    assert not [each for each in (TOKEN[:8], "hunter22", "tiger", "pepper99", "swordfish7") if each in text]


def test_the_history_is_never_replaced_by_its_report(ctxprune, report):
    report.write_text(given := json.dumps(talks.chat([])))
    done = ctxprune("compact", report, "-b", "800", "--report", report)
    assert (done.returncode, report.read_text()) == (1, given)
