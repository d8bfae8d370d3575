"""The main paths of the report and of the review page, in Firefox."""

import shutil
from pathlib import Path

import pytest
from firefox import firefox
from processes import until
from reading import BROKEN, CUT_OFF
from reviewing import review, study
from talks import CALL, save, talk

PROGRAM = shutil.which("firefox") or shutil.which("firefox-esr")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PROGRAM, reason="needs firefox or firefox-esr on PATH"),
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with firefox(PROGRAM, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(running):
    """An error in a script fails the test."""
    running.faults.clear()
    yield running
    running.goto("about:blank")
    assert not running.faults


def choose(tab, selector, *keys):
    tab.on_all(selector, "([first]) => first.focus()")
    for key in keys:
        tab.press(key)


def test_the_report_leads_from_the_overview_to_a_row_in_its_context(cli, tab):
    names = [f"Wojciechowski{number}" for number in range(6)]
    script = "".join(f"{name} acknowledgement Right.\n" for name in names) * 8 + CALL.lstrip()
    talks = (talk(script + "Agent thanks Ta.\n" * n, f"c{n}", arm="ab"[n % 2]) for n in range(4))
    assert cli("report", save("acts.jsonl", *talks), "--by", "arm", "-o", "all.html").status == 0
    tab.goto(Path("all.html").resolve().as_uri())
    assert tab.texts("#members") == ["a has 2 conversations, b has 2 conversations."]
    choose(tab, "#filter-speaker", "ArrowDown", "ArrowDown")
    assert tab.texts("#conversations td")[:3] == ["8", "2", "1"]

    tab.click("#unanswered a")
    assert tab.texts("[aria-current] .said") == ["Will it cost more?"]
    assert tab.texts("#counts tbody th")[:9] == [*names, "Customer", "Agent", "All"]
    assert tab.on_all(".scrolls, #counts th", CUT_OFF) == []
    assert tab.evaluate(f"({BROKEN})(document.querySelector('#report'))") == []

    choose(tab, "#filter-group", "ArrowDown")
    assert tab.texts(".said") == ["When will it come?", "Will it cost more?"]
    tab.click("li:not([hidden]) .context")
    assert tab.texts("li:focus .said") == ["When will it come?"] and len(tab.texts(".said")) == 53
    tab.evaluate("history.back()")
    until(lambda: len(tab.texts(".said")) == 2)
    tab.reload()
    assert tab.texts("#shown") == ["2 of 53 segments. Group: Any question."]
    tab.click("#clear-filters")
    tab.click(".lane span")
    assert tab.texts("[aria-current] .who") == names[:1]
    choose(tab, ".lane [tabindex]", "ArrowRight", "Enter")
    assert tab.texts("[aria-current] .who") == names[1:2]


def test_the_review_page_saves_cuts_and_undoes_by_keyboard(tab, tmp_path):
    def after(*keys, part="does"):
        for key in (None, *keys):
            if key:
                tab.press(key)
            until(lambda: tab.texts("#desk:not([aria-busy=true]) #desk-rows li"))
        return tab.texts(f"#desk-rows .{part}")

    with review(study(tmp_path / "study")) as process:
        tab.goto(f"{process.url}&conversation=2&order=text&coder=Ann")
        assert after(*"apol", "Enter")[0] == "Apology"
        assert after("Enter", part="state")[:3] == ["checked", "checked", "0.40"]
        cut = after("Alt+ArrowDown", "ArrowRight", "ArrowRight", "Enter", part="text")
        assert cut[3:5] == ["I do.", "Do you?"]
        tab.reload()
        assert after(part="text") == cut
        assert after("Control+z", part="text")[3] == "I do. Do you?"
        after("Alt+w", *"Cy", "Enter")
        assert "Cy" in tab.texts("#desk-rows bdi")
        tab.click("#desk-report")
        assert "Apology" in until(lambda: tab.texts("#counts th"))
