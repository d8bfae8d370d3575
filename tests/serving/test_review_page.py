"""The review page in a real browser, against the real command."""

import json
import zipfile

import httpx
import pytest
from fastapi.responses import PlainTextResponse
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from reviewing import current, edit, opened, press, review, shown, study, write_records

from dialact.review.desk import sign_in
from dialact.serving.local import OnlyLocal

MARKUP = "</script><img/src=x/onerror=document.body.remove()>&amp;"
TEA = "&conversation=2&order=text&coder="


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("review") / "study")
    rows = [(MARKUP, MARKUP, "sd", 0.99), *[("A", f"Row {n}.", "sd", 0.99) for n in range(200)]]
    write_records(folder / "very long.jsonl", rows, conversation=MARKUP)
    with review(folder) as process:
        yield process.url


def test_no_saved_edit_is_lost_to_a_reload_a_closed_browser_or_sigkill(browser, page, tmp_path):
    folder = study(tmp_path / "study")
    with review(folder) as process:
        with browser.new_context() as context:
            first = context.new_page()
            first.goto(process.url + TEA + "Ann")
            start = shown(first)
            press(first, *"apol", "Enter")
            first.reload()
            assert shown(first)[0] == "Apology"
            press(first, *"opin", "Enter")
        page.goto(process.url + TEA + "Ann")
        assert shown(page)[:2] == ["Apology", "Opinion"]
        press(page, *"thank", "Enter")
        expect(page.locator("#desk-saved")).to_have_text("Saved")
        process.kill()
        process.wait()
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("does not answer")
    expect(page.locator("#desk-saved")).to_have_text("Not saved")
    with review(folder, port=process.port) as again:
        assert page.reload().status == 401
        page.goto(again.url + TEA + "Ann")
        assert shown(page, "state") == ["checked"] * 3 + ["0.70", "0.80"]
        assert shown(page)[2].startswith("Thank")
        press(page, *["Control+z"] * 3)
        assert shown(page) == start
        expect(page.locator("#desk-undo")).to_be_disabled()


def test_a_second_tab_is_refused_and_shown_the_first_ones_edit(page, url):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(url + TEA + "Tabs")
        shown(tab)
    press(page, *"apol", "Enter")
    press(other, *"opin", "Enter")
    expect(other.locator("#message")).to_contain_text("not saved")
    assert shown(other)[0] == "Apology"
    press(other, "Alt+ArrowDown", *"opin", "Enter")
    page.reload()
    assert shown(page)[:2] == ["Apology", "Opinion"]


def test_the_queue_by_keyboard_saves_only_what_is_chosen(page, url):
    page.goto(url)
    page.fill("#name", "Keys")
    page.keyboard.press("Enter")
    expect(page.locator("#transcripts tr").nth(1)).to_contain_text("0 of 5")
    page.click("#queue-confidence")
    expect(current(page)).to_have_text("Yes.")
    press(page, *"sta", "ArrowDown", "ArrowDown", "Escape")
    expect(page.locator("#desk-undo")).to_be_disabled()
    page.dblclick("#desk-accept", delay=150)
    expect(current(page)).to_have_text("Uh-huh.")
    press(page, "Alt+n")
    expect(current(page)).to_have_text("It rains.")
    press(page, "Control+z")
    expect(current(page)).to_have_text("Yes.")
    expect(page.locator("#desk-undo")).to_be_disabled()


def test_every_edit_has_a_key_and_keeps_the_filters(page, url):
    page.goto(url + TEA + "Edits")
    page.select_option("#only-speaker", "Bo")
    page.get_by_text("I do. Do you?").click()
    press(page, "ArrowRight", "ArrowRight", "Enter", "Alt+r", "Alt+ArrowDown", "Alt+j")
    assert shown(page, "text") == ["I think", "I do.", "Do you? Tell me."]
    assert shown(page)[1] == "Statement (resumed)"
    press(page, "Alt+w", *"Cy", "Enter")
    assert shown(page, "by") == ["Bo", "Bo", "Cy"]
    page.click("#desk-report")
    expect(page.locator("#report")).to_contain_text("Do you? Tell me.")


def test_two_coders_settle_and_export(page, url, tmp_path):
    page.goto(url)
    page.fill("#name", "Blind")
    page.check("#start-blind")
    page.keyboard.press("Enter")
    expect(page.locator("#queue-random")).to_be_visible()
    expect(page.locator("#show-disputes")).to_be_hidden()
    page.get_by_role("link", name="rain").click()
    assert shown(page) == ["–", "–"]
    press(page, "Enter", *"apol", "Enter")
    page.goto(f"{url}&conversation=1&coder=Open")
    assert shown(page)[0] == "Statement"
    press(page, "Enter")
    page.click("#desk-leave")
    page.click("#show-disputes")
    dispute = page.locator("#disputes > li", has_text="It rains.")
    dispute.get_by_text("Decide in the transcript").click()
    expect(page.locator("#desk-progress")).to_contain_text("Settling as Open")
    page.click("#desk-leave")
    dispute.get_by_role("button", name="Take Blind").click()
    expect(dispute).to_have_count(0)
    page.click("#settle-leave")
    with page.expect_download() as download:
        page.click("#export-records")
    first = zipfile.ZipFile(download.value.path()).read("rain.jsonl").splitlines()[0]
    assert [json.loads(first)[key] for key in ("act", "checked", "tagset")] == ["fa", True, "swda"]


def test_markup_stays_text_and_a_long_transcript_fits_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{url}&coder=<img src=x>")
    page.get_by_role("link", name=MARKUP).click()
    for part in ("#desk-title", "#desk-words"):
        expect(page.locator(part)).to_have_text(MARKUP)
    assert page.locator("img").count() == 0 and len(shown(page)) < 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("#desk-later")
    expect(current(page)).to_have_text("Row 25.")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 422),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_other_hosts_origins_and_workspaces_are_refused(url, headers, status):
    with httpx.Client(headers=headers, trust_env=False, verify=False) as client:
        answer = client.post(url.replace("?", "api/coder?workspace=another&"), json={"name": "Eve"})
        assert answer.status_code == status
        assert ("its own page" if status == 403 else "another workspace") in answer.json()["detail"]
        assert client.get(url).is_success == (status != 403)


@pytest.mark.parametrize("query", ["", "?token=", "?token=guess", "?ticket=", "?ticket=é"])
def test_another_user_of_the_machine_gets_nothing_without_the_token(url, query):
    for path in ("", "api/progress", "api/export"):
        answer = httpx.get(url.partition("?")[0] + path + query, trust_env=False, verify=False)
        assert answer.status_code == 401 and "whole address" in answer.text


def test_the_address_that_a_browser_is_started_with_works_once():
    app = OnlyLocal(PlainTextResponse("page"))
    client, address = TestClient(app, "http://127.0.0.1"), app.ticketed()
    assert [client.get(address).status_code for _ in range(2)] == [200, 401]


@pytest.mark.parametrize(
    ("keys", "part", "saved"),
    [
        ([*"apol", "Enter"], "does", "Apology"),
        (["ArrowDown", "Enter"], "does", "Statement"),
        (["ArrowRight", "Enter"], "text", "Do"),
        ([], "does", "Apology"),
    ],
)
def test_enter_tries_the_same_edit_again_after_a_failure(page, url, keys, part, saved):
    page.goto(url + TEA + "Again")
    shown(page)
    page.route("**/api/edit?*", lambda route: route.abort(), times=1)
    press(page, *keys) if keys else page.locator("#desk-options li", has_text=saved).dblclick()
    expect(page.locator("#message")).to_contain_text("does not answer")
    press(page, "Enter")
    assert shown(page, part)[0] == saved
    press(page, "Control+z")


def test_accepting_draws_once_and_the_last_segment_shows_as_checked(page, tmp_path):
    write_records(
        tmp_path / "study" / "a.jsonl", [("A", "Hi.", "fp", 0.1), ("B", "Hi.", "fp", 0.2)]
    )
    with review(tmp_path / "study") as process:
        page.goto(f"{process.url}&coder=Ann&conversation=1&order=confidence")
        shown(page)
        page.evaluate(
            """() => { window.draws = 0; new MutationObserver((all) => (draws += all.length))
            .observe(document.getElementById("desk-words"), { childList: true }); }"""
        )
        press(page, "Enter")
        assert shown(page, "state") == ["checked", "0.20"] and page.evaluate("draws") == 1
        press(page, "Enter")
        assert shown(page, "state") == ["checked"] * 2


def test_the_report_counts_a_codebooks_own_groups_and_never_goes_stale(page, tmp_path):
    (book := tmp_path / "book.csv").write_text("tag,name,group\nre,Reflection,listening\n")
    for name in "ab":
        write_records(tmp_path / "study" / f"{name}.jsonl", [("A", "So.", "re", 0.5)])
    with review(tmp_path / "study", "--codebook", book) as process:
        page.goto(f"{process.url}&coder=Ann&conversation=1&order=text")
        shown(page)
        press(page, "Shift+Enter")
        page.click("#desk-report")
        for row in ("Any listening", "Reflection"):
            expect(page.locator("#counts")).to_contain_text(row)
        page.click("#desk-undo")
        assert shown(page, "state") == ["0.50"]
        press(page, "Shift+Enter")
        page.click("#desk-report")
        page.select_option("#desk-order", "confidence")
        expect(page.locator("#desk-title")).to_have_text("b")
        expect(page.locator("#report")).to_be_hidden()


def test_deciding_shows_both_versions_and_goes_through_a_whole_dispute(page, tmp_path):
    with opened(folder := study(tmp_path / "study")) as store:
        ann, bo = sign_in(store, "Ann"), sign_in(store, "Bo")
        edit(ann, 2, "act", 7, "fa")
        edit(ann, 2, "accept", 11)
        edit(bo, 2, "join", 7, "next")
        edit(bo, 2, "act", 7, "ft")
    with review(folder) as process:
        page.goto(f"{process.url}&coder=Ann&settling=true")
        page.get_by_text("Decide in the transcript").click()
        shown(page)
        page.reload()
        expect(page.locator("#desk-versions p")).to_contain_text(["Apology", "Thanks"])
        press(page, "Enter")
        expect(current(page)).to_have_text("Tell me.")
        press(page, "Enter")
        expect(page.locator("#message")).to_have_text("Nothing is left to check.")


def test_the_next_coder_at_a_shared_browser_is_not_made_blind(page, url):
    page.goto(url)
    page.fill("#name", "First")
    page.check("#start-blind")
    page.keyboard.press("Enter")
    page.click("#switch")
    expect(page.locator("#start-blind")).not_to_be_checked()
