"""The page says whose numbers it shows, and which it does not know."""

from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect
from reading import cells, opened
from talks import CALL, talk


def calls(count, script=CALL):
    return [talk(script + "Agent thanks Ta.\n" * n, f"c{n}") for n in range(count)]


def test_a_chosen_speaker_narrows_the_overviews_tables(cli, page):
    opened(cli, page, *calls(2), talk("Agent wh_question Who?\nBoss statement Me.", "c2"))
    page.select_option("#filter-speaker", "Agent")
    assert cells(page, "conversations") == [
        ["c0", "11", "0", "0"],
        ["c1", "12", "0", "0"],
        ["c2", "1", "1", "0"],
    ]
    assert cells(page, "totals")[0] == ["Any question", "1", "13%"]
    for part in "#conversations", "#totals":
        expect(page.locator(part)).to_contain_text("The numbers are for Agent alone.")
    page.select_option("#filter-speaker", "Customer")
    assert cells(page, "conversations") == [["c0", "8", "2", "1"], ["c1", "8", "2", "1"]]
    page.select_option("#filter-speaker", "Boss")
    assert cells(page, "totals") == [["Any statement", "1", "100%"], ["Statement", "1", "100%"]]
    page.select_option("#filter-speaker", "")
    assert cells(page, "conversations")[0] == ["c0", "19", "2", "1"]


def test_the_overview_accounts_for_conversations_that_the_metadata_lacks(cli, page):
    rows = (f"c{n},{'new' if n < 12 else 'old'}\n" for n in range(20))
    Path("arms.csv").write_text("conversation,arm\n" + "".join(rows))
    opened(cli, page, *calls(30), flags=("--by", "arm", "--metadata", "arms.csv"))
    expect(page.locator("header")).to_contain_text("The comparison covers only 20 conversations.")
    expect(page.locator("#members")).to_have_text(
        "new has 12 conversations, old has 8 conversations. "
        "Left out for lack of a value for arm: 10 conversations."
    )
    assert page.locator(".members").all_inner_texts()[:2] == ["new n = 12", "old n = 8"]
    page.click("#conversations button")
    groups = page.locator("#conversations th .note").all_inner_texts()
    assert groups == ["arm: new"] * 12 + ["arm: old"] * 8 + ["No value for arm"] * 10
    page.fill("#search", "old")
    page.click("#conversations a")
    expect(page.locator("h1")).to_have_text("c12")
    expect(page.locator("#membership")).to_have_text("arm: old")


def test_each_other_way_out_of_a_comparison_is_named(cli, page):
    rows = "c0,,a,x\nc1,,A,x\nc2,,b,x\nc3,Agent,b,x\nc3,Customer,,x\nc4,,c,x\nc5,,a,y\n"
    Path("arms.csv").write_text("conversation,speaker,arm,site\n" + rows)
    flags = "--by", "arm", "--metadata", "arms.csv", "--where", "site=x"
    opened(cli, page, *calls(6), flags=flags)
    expect(page.locator("#members")).to_have_text(
        "a has 2 conversations, b has 2 conversations. "
        "Left out for lack of chosen acts: 1 conversation. "
        "Left out for being alone in a group: 1 conversation. "
        "Partly left out for lack of a value for arm: 1 conversation."
    )


def test_the_overview_says_how_much_a_model_labelled(cli, page):
    own = calls(2)
    guessed = [replace(c, segments=tuple(replace(s, confidence=0.8) for s in c)) for c in own]
    for talks, ending in (
        (guessed, "questions. Labelled by a model, which makes mistakes."),
        ([own[0], guessed[1]], "A model labelled 1 of the conversations, and makes mistakes."),
        (own, "4 questions."),
    ):
        opened(cli, page, *talks, flags=["--overwrite"])
        assert page.locator("header p").inner_text().endswith(ending)


def test_what_cannot_be_known_is_not_shown_as_none(cli, page):
    opened(cli, page, *(talk(f"A zork Is it {n}?\nB blip Yes.", f"c{n}") for n in range(2)))
    expect(page.locator("header p")).to_have_text("8 words.")
    expect(page.locator("#unanswered p")).to_contain_text("Unknown.")
    page.select_option("#filter-speaker", "A")
    assert cells(page, "conversations")[0] == ["c0", "3", "unknown", "unknown"]

    opened(cli, page, talk("Solo wh_question Why?", "solo"), *calls(1), flags=["--overwrite"])
    assert cells(page, "conversations") == [["solo", "1", "1", "unknown"], ["c0", "19", "2", "1"]]
    expect(page.locator("#unanswered p")).to_contain_text("leaves out 1 conversation.")
    page.select_option("#filter-speaker", "Solo")
    expect(page.locator("#unanswered p")).to_contain_text("Unknown.")


def test_a_transcribers_note_is_shown_and_is_in_no_count(cli, page):
    def numbers(script):
        opened(cli, page, *calls(2, script), flags=["--overwrite"])
        found = [page.inner_text("#report")]
        page.click("#conversations a")
        parts = "header", ".axis", ".filter-bar", "#counts", "#sequences"
        return found + [page.inner_text(part) for part in parts]

    notes = "Room other [door slams]\nAgent hold [inaudible]\nAgent statement"
    assert numbers(CALL) == numbers(CALL.replace("Agent statement", notes))
    expect(page.locator("#segments li", has_text="[door slams]")).to_contain_text("not counted")
    page.select_option("#filter-act", "hold")
    expect(page.locator("#shown")).to_contain_text("1 of 5 segments.")


def test_a_piece_without_its_beginning_counts_as_in_the_totals(cli, page):
    opened(cli, page, talk("A +statement and so on.\nB thanks Ta."))
    assert cells(page, "counts")[-1] == ["All acts", "1100%", "1100%", "2100%"]
