"""Filters, and the reader's place in a long transcript."""

import pytest
from playwright.sync_api import expect
from reading import opened, resize, said
from talks import talk


@pytest.fixture(params=[1280, 360])
def questions(cli, page, request):
    """Every fifth of 300 segments is a question, and only those are shown."""
    resize(page, request.param)
    lines = (f"B statement s{n}." if n % 5 else f"A wh_question q{n}?" for n in range(300))
    opened(cli, page, talk("\n".join(lines)))
    expect(page.locator(".context:visible")).to_have_count(0)
    page.select_option("#filter-group", "question")
    return page


def row(page, text):
    return page.locator("#segments li", has=page.get_by_text(text, exact=True))


def test_a_filtered_row_opens_in_its_context_and_back_returns_to_it(questions):
    row(questions, "q150?").get_by_role("button", name="Show in context").press("Enter")
    expect(questions.locator("li[aria-current]:focus")).to_contain_text("q150?")
    for text in "s149.", "s151.":
        expect(row(questions, text)).to_be_in_viewport()
    expect(questions.locator("#filter-group")).to_have_value("")
    questions.go_back()
    expect(questions.locator("#filter-group")).to_have_value("question")
    expect(row(questions, "q150?")).to_be_in_viewport()
    assert len(said(questions)) == 60


def test_clearing_the_filters_keeps_the_row_that_is_being_read(questions):
    place = row(questions, "q150?")
    place.evaluate(
        """row => {
            row.scrollIntoView();
            const bar = document.querySelector(".filter-status");
            scrollBy(0, 2 - bar.getBoundingClientRect().bottom);
        }"""
    )
    height = place.bounding_box()["y"]
    expect(questions.locator("#clear-filters")).to_be_in_viewport()
    box = questions.locator("#clear-filters").bounding_box()
    questions.mouse.click(box["x"] + 5, box["y"] + 5)
    assert len(said(questions)) == 300
    assert place.bounding_box()["y"] == pytest.approx(height, abs=1)
    expect(place).to_be_focused()


def test_clearing_a_filter_from_the_top_returns_to_the_marked_row(questions):
    row(questions, "q200?").locator(".said").click()
    questions.evaluate("scrollTo(0, 0)")
    questions.select_option("#filter-group", "")
    expect(questions.locator("[aria-current]")).to_contain_text("q200?")
    expect(questions.locator("[aria-current]")).to_be_in_viewport()
