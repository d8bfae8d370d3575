"""The service's front page, in a real browser."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from processes import service
from reviewing import TEA, press, read_records, shown, write_records
from samples import sample

from dialact.serving.pages import without_flags

MARKUP = "</script><!--<img/src=x/onerror=document.body.remove()>&amp;"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with service(tmp_path_factory.mktemp("service")) as client:
        yield client


@pytest.fixture
def front(page, client, cli):
    page.goto(str(client.base_url))
    return page


def upload(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})


def open_tea(page):
    upload(page, "tea.jsonl", write_records("tea.jsonl", TEA).read_bytes())
    return shown(page)


def download(page):
    with page.expect_download() as pending:
        page.click("#desk-download")
    pending.value.save_as("corrected.jsonl")
    return read_records("corrected.jsonl")


def test_chinese_is_cut_between_any_characters_and_gains_no_space(front):
    rows = [("A", "好 我用iPhone。", "qy", 0.9), ("B", "是的。", "ny", 0.9)]
    upload(front, "zh.jsonl", write_records("zh.jsonl", rows).read_bytes())
    assert shown(front, "text") == ["好 我用iPhone。", "是的。"]
    front.click('#desk-words [data-at="2"]')
    expect(front.locator("#desk-rows .text")).to_have_text(["好 我", "用iPhone。", "是的。"])
    assert [record["text"] for record in download(front)] == ["好 我", "用iPhone。", "是的。"]


def test_from_upload_through_correction_to_a_download_and_back(front, cli):
    Path("call.vtt").write_bytes(sample("a.vtt", 4))
    tagged = cli("tag", "call.vtt", "--format", "jsonl", "--tagset", "mrda").records
    front.select_option("#tagset", "mrda")
    front.reload()
    expect(front.locator("#tagset")).to_have_value("mrda")
    upload(front, "call.vtt", sample("a.vtt", 4))
    assert download(front) == [record | {"checked": False} for record in tagged]
    expect(front.locator("#desk-progress")).to_contain_text("Tag set: mrda")
    least = min(tagged, key=lambda record: record["confidence"])
    expect(front.locator("#desk-rows [aria-current] .text")).to_have_text(least["text"])
    expect(front.locator("#desk-options li").nth(1)).to_contain_text("guess")

    front.locator("#desk-rows li").first.click()
    front.get_by_title("Cut before find").click()
    shown(front)
    press(front, "F", "Enter")
    first, rest, *_ = corrected = download(front)
    assert [first[key] for key in ("text", "act", "start", "checked")] == ["Did you", "F", 1, True]
    assert (rest["text"], rest["start"], rest["end"]) == ("find the café?", first["end"], 2.5)

    front.click("#desk-leave")
    front.select_option("#tagset", "swda")
    upload(front, "call-acts.jsonl", Path("corrected.jsonl").read_bytes().replace(b"\n", b"\n\n"))
    assert download(front) == corrected
    front.click("#desk-report")
    expect(front.locator("#report")).to_contain_text("find the café?")


def test_corrections_outlast_other_files_a_failed_download_and_a_reload(front):
    start = open_tea(front)
    press(front, *"apol", "Enter")
    front.route("**/page/records", lambda route: route.fulfill(status=502, body="no"))
    front.click("#desk-download")
    expect(front.locator("#message")).to_contain_text("edits are safe")
    front.click("#desk-leave")
    upload(front, "wrong.csv", b"a,b\n1,2\n")
    expect(front.locator("#message")).to_contain_text("wrong.csv: no")
    expect(front.locator("#message")).not_to_contain_text("--")
    front.fill("#text", "A: Hello there.")
    front.click("#submit")
    assert shown(front, "text") == ["Hello there."]
    front.click("#desk-leave")
    front.locator("#drafts tr", has_text="tea.jsonl").get_by_text("Open").click()
    assert shown(front)[2] == "Apology"
    front.reload()
    assert shown(front)[2] == "Apology"
    press(front, "Control+z")
    assert shown(front) == start
    front.click("#desk-leave")
    for left in (1, 0):
        front.get_by_text("Remove").first.click()
        expect(front.locator("#drafts tr")).to_have_count(left)


def test_a_file_that_is_opened_again_says_where_its_corrections_are(front):
    open_tea(front)
    press(front, *"apol", "Enter")
    open_tea(front)
    expect(front.locator("#message")).to_contain_text("tea.jsonl that you corrected earlier")


def test_the_queue_goes_by_confidence_past_what_is_skipped(front):
    open_tea(front)
    seen = []
    for key in ("Alt+n", "Enter", "Alt+n", "Enter", "Enter"):
        seen.append(front.inner_text("#desk-rows [aria-current] .state"))
        press(front, key)
    assert seen == ["0.40", "0.60", "0.70", "0.80", "0.95"]
    expect(front.locator("#message")).to_contain_text("what you skipped")


def test_a_second_tab_cannot_overwrite_the_first(front):
    open_tea(front)
    other = front.context.new_page()
    other.goto(front.url)
    shown(other)
    press(front, *"apol", "Enter")
    press(other, *"opin", "Enter")
    expect(other.locator("#message")).to_contain_text("not saved")
    assert shown(other)[2] == "Apology"


def test_an_earlier_releases_draft_is_taken_over(front):
    segment = {"speaker": "A", "text": "Hi you", "act": "fa", "confidence": None, "resumed": False}
    segment |= {"start": 1, "end": 3, "checked": True, "words": [["Hi", 1, 2], ["you", 2, 3]]}
    draft = {"name": "old.vtt", "conversations": [{"id": "old", "segments": [segment]}]}
    front.evaluate("text => localStorage.setItem('dialact.draft.1', text)", json.dumps(draft))
    front.reload()
    front.locator("#drafts").get_by_text("Open").click()
    [record] = download(front)
    assert [record[key] for key in ("text", "act", "checked", "end")] == ["Hi you", "fa", True, 3]
    assert front.evaluate("localStorage.length") == 0


def test_markup_and_half_an_emoji_stay_text(front):
    upload(front, "<img src=x>.csv", b"")
    expect(front.locator("#message")).to_contain_text("<img src=x>.csv: it is empty")
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    rows = [(MARKUP, MARKUP, MARKUP, 0.1), ("\ud83d", "\ud83d", "b", 0.9)]
    front.evaluate(drop, ["<img src=x>.jsonl", write_records("a.jsonl", rows).read_text()])
    expect(front.locator("#desk-words")).to_have_text(MARKUP)
    expect(front.locator("#desk-title")).to_have_text("<img src=x>")
    assert front.locator("img").count() == 0
    press(front, "Enter")
    assert [(r["text"], r["checked"]) for r in download(front)] == [
        (MARKUP, True),
        ("\ud83d", False),
    ]


def test_the_front_page_asks_for_the_key(page, tmp_path, tiny_model):
    with service(tmp_path, "--model", tiny_model, "--api-key", "sesame") as client:
        assert client.post("/page/edit", json={}).status_code == 401
        page.goto(str(client.base_url))
        expect(page.locator("#message")).to_contain_text("needs its API key")
        page.fill("#text", "A: Do you like tea?")
        page.fill("#key", "sesame")
        page.keyboard.press("Enter")
        assert shown(page, "text") == ["Do you like tea?"]
        page.reload()
        page.fill("#key", "sesame")
        page.keyboard.press("Tab")
        page.locator("#drafts").get_by_text("Open").click()
        assert shown(page, "text") == ["Do you like tea?"]


def test_a_damaged_draft_is_refused(client):
    body = {"spans": [[0, 2, "A"], [3, 4, "A"]], "edit": {"kind": "accept", "at": 0}, "tags": []}
    answer = client.post("/page/edit", json=body)
    assert answer.status_code == 422 and "damaged" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("a: bad. Save it as CSV, or name it with --input-format.", "a: bad. Save it as CSV."),
        ("a: no speech. Give --tier.", "a: no speech."),
        ("Is it a slip? If so, give --speaker OLD=NEW.", "Is it a slip?"),
    ],
)
def test_messages_lose_their_advice_about_flags(message, kept):
    assert without_flags(message) == f"{kept} The dialact command has more options."


def test_two_tabs_save_edits_to_different_segments(front):
    open_tea(front)
    other = front.context.new_page()
    other.goto(front.url)
    shown(other)
    press(front, *"apol", "Enter")
    press(other, "Alt+ArrowUp", *"opin", "Enter")
    assert shown(other)[1:3] == ["Opinion", "Apology"]


def test_back_leads_to_the_list_and_forward_to_the_draft(front):
    open_tea(front)
    press(front, *"apol", "Enter", "Alt+w", *"ann", "Enter")
    front.go_back()
    expect(front.locator("#drafts")).to_contain_text("1 of 5")
    front.go_forward()
    expect(front.locator("#home")).to_be_hidden()
    assert (shown(front)[2], shown(front, "by")[1]) == ("Apology", "Ann")
