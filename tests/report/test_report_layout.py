"""Many speakers, long names, other scripts and crowded timelines."""

import pytest
from playwright.sync_api import expect
from reading import BROKEN, CUT_OFF, cells, left_to_right, opened, resize
from talks import CALL, talk

from dialact import Conversation, Segment
from dialact.core.words import split_words

NAMES = ["Councillor_Featherstonehaugh", "Bartholomew", "Wojciechowski", "Konstantinos"]
NAMES += ["Dana", "Oluwaseun", "chairperson@example.org", "Zoe"]
MEETING = "".join(
    f"{name} wh_question Why?\n" * (number + 1) + f"{name} acknowledgement Right.\n"
    for number, name in enumerate(NAMES)
)
TRIAL, CONTROL = "تجربة", "ضابطة"


def test_every_speakers_counts_are_in_sight_at_any_width_and_on_paper(cli, page):
    opened(cli, page, talk(MEETING))
    for width, media in (1280, "screen"), (360, "screen"), (1000, "screen"), (700, "print"):
        page.emulate_media(media=media)
        resize(page, width)
        assert page.locator("#counts .scrolls, #counts th").evaluate_all(CUT_OFF) == []
        first = page.locator("#counts table").first
        assert first.locator("thead th").nth(1).inner_text() == "Any question"
        assert first.locator("tbody th").all_text_contents() == [*NAMES, "All"]
        assert cells(page, "counts")[7][:2] == ["Zoe", "889%"]
        titles = [t for t in page.locator("#counts thead th").all_inner_texts() if t != "Speaker"]
        assert titles[1:] == ["Wh-question", "Any response", "Acknowledgement", "All acts"]


@pytest.mark.parametrize("width", [360, 700, 1100, 1280])
def test_names_and_acts_are_not_broken_inside_a_word(cli, page, width):
    resize(page, width)
    arms = "Psychoeducation", "Waitlist"
    script = MEETING + "Zoe acknowledgement Right.\n"
    talks = [talk(script + "Dana thanks Ta.\n" * n, f"c{n}", arm=arms[n % 2]) for n in range(4)]
    opened(cli, page, *talks, flags=("--by", "arm"))
    for view in "#comparison", "#segments":
        expect(page.locator(view)).to_be_visible()
        assert page.locator("#report").evaluate(BROKEN) == []
        assert page.locator(".scrolls").evaluate_all(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.locator("#conversations a, nav a").last.click()


def test_a_name_wider_than_the_window_still_hides_no_count(cli, page):
    resize(page, 360)
    opened(cli, page, talk(CALL.replace("Agent", "A" * 90)))
    assert page.locator("#counts .scrolls, .lanes bdi").evaluate_all(CUT_OFF) == []


def test_arabic_names_leave_the_numbers_and_their_own_order_alone(cli, page):
    talks = [
        talk(CALL + "Agent thanks Ta.\n" * (n % 2 * 9 + n), f"c{n}", arm=(TRIAL, CONTROL)[n % 2])
        for n in range(6)
    ]
    opened(cli, page, *talks, flags=("--by", "arm"))
    verdict = page.locator(".measure", has=page.get_by_text("Thanks", exact=True)).locator("p")
    expect(verdict).to_contain_text(f"{TRIAL} − {CONTROL}: −4")
    assert left_to_right(verdict, TRIAL, CONTROL, ": −", "4", "points")
    assert left_to_right(page.locator("#members"), TRIAL, "3", CONTROL)


def test_a_quotation_keeps_its_direction_and_its_emoji(cli, page):
    questions = f"{TRIAL} iPhone {CONTROL}", "a" * 56 + "👨‍👩‍👧 when?", "a" * 119 + "😀?"
    script = "".join(f"A wh_question {q}\nB hold Wait.\nB statement Friday.\n" for q in questions)
    opened(cli, page, talk(script))
    quotes = page.locator("#segments q")
    assert left_to_right(quotes.first, CONTROL, "iPhone", TRIAL)
    expect(quotes.nth(1)).to_have_text("a" * 56 + "…")
    assert "a" * 119 + "…" in page.locator(".lane span").nth(2).get_attribute("title")


def timed(*spans):
    pieces = (split_words(f"s{n}", "A", *span) for n, span in enumerate(spans))
    return Conversation("timed", tuple(Segment(words, "statement") for words in pieces))


def click_on(page, mark):
    page.evaluate("scrollTo(0, 0)")
    box = page.locator(".lane span").nth(mark).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 5)
    return page.locator("[aria-current] .said").inner_text()


def test_marks_that_are_covered_alike_or_at_the_very_end_can_be_clicked(cli, page):
    spans = (1, 2), (1, 30), (40, 60), (40, 60), (40, 60), (70, 70), (70.2, 70.2), (100, 100)
    opened(cli, page, timed(*spans))
    assert [click_on(page, mark) for mark in range(8)] == [f"s{n}" for n in range(8)]
    page.evaluate("scrollTo(0, 0)")
    for mark in 0, 7:
        page.locator(".lane span").nth(mark).hover(timeout=5000)  # fails if it is hidden or covered


def test_further_clicks_reach_the_marks_that_share_a_pixel(cli, page):
    opened(cli, page, timed((0, 1), (500, 500.01), (500.01, 500.02), (500.02, 500.03), (999, 1000)))
    assert {click_on(page, 2) for _ in range(3)} == {"s1", "s2", "s3"}
