"""The report, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from reading import cells, said
from talks import CALL, save, talk

import dialact
from dialact import Conversation, Segment
from dialact.core.words import split_words
from dialact.formats.writers import write
from dialact.report.views import VIEWS

MARKUP = "</script><!--<img/src=x/onerror=document.body.remove()>&amp;"
TALK = [
    ("Ann", "Do you like tea?", "qy", "Yes-no question", 0.95, False),
    ("Bo", "I think", "sd", "Telling", 0.6, False),
    ("Ann", "Uh-huh.", "__proto__", "Nod", 0.4, False),
    ("Bo", "I do.", "sd", "Telling", 0.6, True),
    ("Bo", "Do you?", "qy", "Yes-no question", 0.8, False),
]


def conversation(id, rows):
    segments = (
        Segment(split_words(text, speaker, 10 * i, 10 * i + 10), *label)
        for i, (speaker, text, *label) in enumerate(rows)
    )
    return Conversation(id, tuple(segments))


@pytest.fixture
def report(page, tmp_path):
    calls = [conversation("tea", TALK), conversation("short", TALK[:1])]
    write(calls, "html", tmp_path / "report.html", views=VIEWS)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    page.click("#conversations a")
    yield page
    assert len(requests) == 1


def test_the_report_counts_and_explains(report):
    assert said(report) == [row[1] for row in TALK]
    assert cells(report, "counts") == [
        ["Any question", "150%", "150%", "250%"],
        ["Yes-no question", "150%", "150%", "250%"],
        ["Any statement", "0", "150%", "125%"],
        ["Telling", "0", "150%", "125%"],
        ["No group", "150%", "0", "125%"],
        ["Nod", "150%", "0", "125%"],
        ["All acts", "2100%", "2100%", "4100%"],
    ]
    assert cells(report, "sequences") == [
        ["Yes-no question", "Telling 1 of 1", ""],
        ["Telling", "Nod 1 of 1", "Yes-no question 1 of 1"],
    ]
    assert [bool(text) for text in report.locator("dd").all_inner_texts()] == [True, False, False]
    last = report.locator(".lane").nth(1).locator("span").last
    lane, box = report.locator(".lane").nth(1).bounding_box(), last.bounding_box()
    assert (box["x"] - lane["x"], box["width"]) == pytest.approx(
        (0.8 * lane["width"], 0.2 * lane["width"]), abs=1
    )
    last.click()
    expect(report.locator("[aria-current]")).to_contain_text("Do you?")
    report.select_option("#conversation", "short")
    assert said(report) == ["Do you like tea?"]


def test_the_filters_work_by_keyboard_and_show_in_print(report):
    for _ in range(12):
        if report.evaluate("document.activeElement.id") != "filter-act":
            report.keyboard.press("Tab")
    report.keyboard.press("ArrowDown")
    assert said(report) == ["Do you like tea?", "Do you?"]
    for key in ("Tab", "End"):
        report.keyboard.press(key)
    assert said(report) == ["Do you?"]
    for key in ("Shift+Tab", "Home", "Tab", "Home", "Tab", "ArrowDown"):
        report.keyboard.press(key)
    assert said(report) == ["Uh-huh."]
    report.emulate_media(media="print")
    expect(report.locator("#filter-act")).to_be_hidden()
    expect(report.get_by_text("1 of 5 segments. Confidence: Below 0.5.")).to_be_visible()


def test_markup_stays_text_in_a_report_and_fits_a_phone(page, tmp_path):
    path = tmp_path / "report.html"
    write(
        [conversation(MARKUP, [(MARKUP, MARKUP, MARKUP, MARKUP, 1, False)])],
        "html",
        path,
        views=VIEWS,
    )
    assert "<img" not in path.read_text() and "<!--" not in path.read_text()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(path.as_uri())
    assert page.title().startswith(MARKUP) and page.locator("img").count() == 0
    for part in ("h1", ".who bdi", ".said", ".act", "dt code", ".lanes bdi"):
        expect(page.locator(part)).to_have_text(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_command_writes_a_report(cli, page, example):
    assert cli("tag", example, "-o", "call.html") == (0, "", "")
    page.goto(Path("call.html").resolve().as_uri())
    assert said(page) == [r["text"] for r in cli("tag", example, "--format", "jsonl").records]


def test_groups_have_a_filter_and_totals_and_questions_show_their_links(cli, page):
    cli("report", save("call.jsonl", talk(CALL, timed=True)), "-o", "call.html")
    page.goto(Path("call.html").resolve().as_uri())
    assert cells(page, "counts")[0] == ["Any question", "2100%", "0", "240%"]
    page.select_option("#filter-group", "question")
    assert said(page) == ["When will it come?", "Will it cost more?"]
    page.get_by_text("Response from Agent after 3.0 s").click()
    expect(page.locator("[aria-current]")).to_contain_text("It comes on Friday.")
    page.select_option("#filter-response", "None")
    assert said(page) == ["Will it cost more?"]


def test_a_reload_and_a_bookmark_keep_the_view(report):
    report.select_option("#filter-act", "qy")
    report.select_option("#filter-speaker", "Bo")
    report.get_by_role("link", name="Legend").click()
    other = report.context.new_page()
    other.goto(report.url)
    assert said(other) == ["Do you?"]
    other.select_option("#conversation", "short")
    other.reload()
    expect(other.locator("h1")).to_have_text("short")
    other.goto(report.url.replace("qy", "gone") + "&at=99")
    assert len(said(other)) == 3


def test_the_timeline_takes_near_clicks_and_keys_and_keeps_the_filter(page, tmp_path):
    lines = ["A sd talk"] * 600
    lines[100], lines[300] = "A qy first?", "A qy second?"
    write([talk("\n".join(lines))], "html", tmp_path / "long.html", views=VIEWS)
    page.goto((tmp_path / "long.html").as_uri())
    page.select_option("#filter-act", "qy")
    box = page.locator(".lane span").nth(300).bounding_box()
    page.mouse.click(box["x"] - 200, box["y"] + 5)
    assert page.locator("[aria-current]").count() == 0
    page.mouse.click(box["x"] - 12, box["y"] + 5)
    expect(page.locator("[aria-current]")).to_contain_text("second?")
    page.focus("#filter-group")
    for key in ("Shift+Tab", "ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("li:focus")).to_contain_text("first?")
    assert said(page) == ["first?", "second?"]


def test_the_overview_compares_and_leads_into_the_transcripts(cli, page):
    for number in range(22):
        script = "Agent thanks Thanks.\n" * (number % 2 * 3 + number % 3) + CALL.lstrip()
        team = (MARKUP, "south")[number % 2]
        save(
            f"acts/{number}.jsonl",
            talk(script.replace("more", f"{number}"), f"c#{number}", team=team),
        )
    assert cli("report", "acts", "--by", "team", "-o", "all.html") == (0, "", "")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(Path("all.html").resolve().as_uri())
    [row] = [row for row in dialact.compare("acts", "team") if row["measure"] == "thanks"]
    thanks = page.locator(".measure", has=page.get_by_text("Thanks", exact=True))
    expect(thanks.locator(".estimate").first).to_contain_text(
        f"{MARKUP} n = 11{100 * row['mean']:.1f}%"
    )
    expect(thanks.locator(".differs")).to_contain_text("p < 0.001")
    first, second = (dot.bounding_box()["x"] for dot in thanks.locator(".dot").all())
    assert first < second and page.evaluate("document.documentElement.scrollWidth") <= 360

    expect(page.locator("#unanswered li")).to_have_count(20)
    page.click("#unanswered button")
    expect(page.locator("#unanswered li")).to_have_count(22)
    page.fill("#search", "cost 17")
    page.click("#unanswered a")
    expect(page.locator("h1")).to_have_text("c#17")
    expect(page.locator("[aria-current]")).to_be_in_viewport()
    expect(page.locator("[aria-current]")).to_contain_text("Will it cost 17?")
    page.go_back()
    page.emulate_media(media="print")
    expect(page.locator("#unanswered .note").first).to_contain_text("1 of 22 match cost 17")
    expect(thanks.locator(".dot").first).to_be_visible()


def test_one_conversations_report_lists_what_is_open_and_leads_there(cli, page):
    script = CALL.replace("the number.", "the new invoice by Friday.")
    assert cli("report", save("call.jsonl", talk(script)), "-o", "call.html") == (0, "", "")
    page.goto(Path("call.html").resolve().as_uri())
    expect(page.locator("#follow-ups li")).to_contain_text("Agent. When: by Friday")
    for part, text in (("follow-ups", "the new invoice"), ("unanswered", "Will it cost more?")):
        page.click(f"#{part} a")
        expect(page.locator("[aria-current]")).to_contain_text(text)
    expect(page.locator("[aria-current] .links")).to_contain_text("Unanswered")


def test_the_comparison_leaves_out_acts_that_no_group_did(cli):
    save("all.jsonl", *(talk(CALL, f"c{number}", team="ab"[number % 2]) for number in range(4)))
    cli("report", "all.jsonl", "--by", "team", "--where", "speaker=Agent", "-o", "all.html")
    text = Path("all.html").read_text().replace(" ", "")
    assert '"measure":"commitment"' in text and '"measure":"wh_question"' not in text


def test_a_report_has_the_files_own_acts_and_none_of_their_paths(cli, tmp_path):
    for folder in ("monday", "tuesday"):
        (tmp_path / folder / "raw").mkdir(parents=True)
        (tmp_path / folder / "raw/call.csv").write_text(f"speaker,text,act\nA,On {folder}.,fa\n")
    files = sorted(tmp_path.glob("*/raw/call.csv"))
    for command in ("tag", "report"):
        assert cli(command, *files, "-o", "a.html").status == 0
        html = Path("a.html").read_text()
        assert tmp_path.name not in html and "monday/call.csv" in html
        assert ('"Apology"' in html) == (command == "report")
    cli("report", files[0], "-o", files[0]).assert_refused(".html")
