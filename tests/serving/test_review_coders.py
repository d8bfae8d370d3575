"""On the page, no work is lost between two coders, two tabs or two names of a file."""

import json
import zipfile

import pytest
from playwright.sync_api import expect
from reviewing import current, edit, opened, press, review, shown, study, take

from dialact.review.desk import sign_in

TEA = "&conversation=2&order=text&coder="


@pytest.fixture
def folder(tmp_path):
    return study(tmp_path / "study")


def downloaded(page, url, *keys):
    page.goto(f"{url}&coder=Reader")
    with page.expect_download() as download:
        page.click("#export-records")
    lines = zipfile.ZipFile(download.value.path()).read("tea.jsonl").splitlines()
    return [tuple(map(json.loads(line).get, keys)) for line in lines]


def test_a_changed_speaker_is_listed_and_taken_while_the_coder_works_on(page, folder):
    with opened(folder) as store, review(folder) as process:
        page.goto(process.url + TEA + "Ann")
        shown(page)
        press(page, "Alt+w", *"Eve", "Enter")
        edit(bo := sign_in(store, "Bo"), 2, "act", 0, "fa")
        page.click("#desk-leave")
        page.click("#show-disputes")
        expect(page.locator(".versions > div")).to_contain_text(["Eve", "Apology"])
        for desk in (bo, sign_in(store, "Ann")):
            edit(desk, 2, "accept", 11)
        page.get_by_role("button", name="Take Ann").click()
        expect(page.locator("#settle-count")).to_contain_text("0 disagreements")
        assert downloaded(page, process.url, "speaker", "act", "checked")[0] == ("Eve", "fa", True)


def test_a_blind_cut_leads_to_both_halves_and_the_sample_is_counted(page, folder):
    with opened(folder) as store, review(folder) as process:
        bo, counter = sign_in(store, "Bo", blind=True), page.locator("#desk-sample")
        earlier = bo.queue("random", 9).index((2, 7))
        page.goto(f"{process.url}&coder=Bo")
        page.click("#queue-random")
        for checked in range(earlier):
            expect(counter).to_contain_text(f"Random sample: {checked} segment")
            press(page, *"apol", "Enter")
        expect(current(page)).to_have_text("I do. Do you?")
        press(page, "ArrowRight", "ArrowRight", "Enter", *"apol", "Enter")
        expect(current(page)).to_have_text("Do you?")
        acts = downloaded(page.context.new_page(), process.url, "text", "act")
        assert acts[3:5] == [("I do.", "fa"), ("Do you?", "sd")]
        press(page, *"thank", "Enter")
        expect(counter).to_contain_text(f"Random sample: {earlier + 2} segments checked.")
        page.select_option("#desk-order", "text")
        expect(counter).to_be_hidden()


def test_two_tabs_both_save_unless_they_meet_and_then_the_choice_stays(page, folder):
    with review(folder) as process:
        for tab in (page, other := page.context.new_page()):
            tab.goto(process.url + TEA + "Ann")
            shown(tab)
        press(page, *"apol", "Enter")
        press(other, "Alt+ArrowDown", *"opin", "Enter")
        assert shown(other)[:2] == ["Apology", "Opinion"]
        press(page, *"thank", "Enter")
        expect(page.locator("#message")).to_contain_text("not saved")
        assert shown(page)[1] == "Opinion"
        press(page, "Enter")
        assert shown(page)[1] == "Thanks"

        press(page, "Alt+ArrowDown", "Alt+ArrowDown", *"apol", "Enter")
        press(other, "Alt+ArrowDown", "Alt+j")  # to a segment that it has not seen checked
        expect(other.locator("#message")).to_contain_text("not saved")
        assert shown(other)[3:] == ["Statement", "Apology"]


def test_a_coder_sees_what_was_settled_and_her_later_edit_reopens_it(page, folder):
    with opened(folder) as store:
        edit(ann := sign_in(store, "Ann"), 2, "act", 0, "sv")
        edit(sign_in(store, "Bo"), 2, "act", 0, "fa")
        take(ann, "Bo")
    with review(folder) as process:
        page.goto(f"{process.url}{TEA}Ann&at=0")
        assert shown(page)[0] == "Opinion" and shown(page, "settled") == ["Settled as: Apology"]
        press(page, *"thank", "Enter")
        expect(page.locator("#message")).to_contain_text("under Disagreements again")
        assert shown(page, "settled") == []
        page.click("#desk-leave")
        page.click("#show-disputes")
        expect(page.get_by_text("Keep what was settled")).to_be_visible()
        page.get_by_role("button", name="Take Ann").click()
        expect(page.locator("#settle-count")).to_contain_text("0 disagreements")
        assert downloaded(page, process.url, "act", "checked")[0] == ("ft", True)


def test_a_join_keeps_a_checked_act_and_a_rename_keeps_the_join(page, folder):
    with review(folder) as process:
        page.goto(f"{process.url}{TEA}Ann&at=7")
        shown(page)
        press(page, *"apol", "Enter", *"thank", "Shift+Enter", "Alt+p")
        expect(page.locator("#message")).to_contain_text("checked with different acts")
        press(page, "Control+z", "Alt+p")
        assert (shown(page)[3:], shown(page, "state")[3:]) == (["Apology"], ["checked"])
    (folder / "tea.jsonl").rename(folder / "chat.jsonl")
    with review(folder) as process:
        page.goto(f"{process.url}&coder=Ann")
        expect(page.locator("#transcripts a")).to_have_text(["chat", "rain"])
        expect(page.locator("#transcripts tr").first).to_contain_text("1 of 4")
        expect(page.locator("#left-out")).to_be_hidden()
