"""The report and the front page, in a real browser."""

import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from processes import service
from samples import sample

from dialact import Conversation, Segment
from dialact.core.conversation import split_words
from dialact.report.writers import write
from dialact.training.data import load_groups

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


def said(page):
    return page.locator("#segments li:visible .said").all_inner_texts()


def cells(page, section):
    rows = page.locator(f"#{section} tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


@pytest.fixture
def report(page, tmp_path):
    calls = [conversation("tea", TALK), conversation("short", TALK[:1])]
    write(calls, "html", tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    yield page
    assert len(requests) == 1


def test_the_report_counts_and_explains(report):
    assert said(report) == [row[1] for row in TALK]
    assert cells(report, "counts") == [
        ["Yes-no question", "150%", "150%", "250%"],
        ["Telling", "0", "150%", "125%"],
        ["Nod", "150%", "0", "125%"],
        ["All acts", "2100%", "2100%", "4100%"],
    ]
    assert cells(report, "sequences") == [
        ["Yes-no question", "Telling 1 of 1", ""],
        ["Telling", "Nod 1 of 1", "Yes-no question 1 of 1"],
    ]
    assert [bool(text) for text in report.locator("dd").all_inner_texts()] == [True, False, False]
    last = report.locator(".lane").nth(1).locator("span").last
    assert last.evaluate("mark => [mark.style.left, mark.style.width]") == ["80%", "20%"]
    last.click()
    expect(report.locator("[aria-current]")).to_contain_text("Do you?")
    report.select_option("#conversation", "short")
    assert said(report) == ["Do you like tea?"]


def test_the_filters_work_by_keyboard_and_show_in_print(report):
    for _ in range(10):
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
    write([conversation(MARKUP, [(MARKUP, MARKUP, MARKUP, MARKUP, 1, False)])], "html", path)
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


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with service(tmp_path_factory.mktemp("service")) as client:
        yield str(client.base_url)


def upload(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})


def download(page):
    with page.expect_download() as pending:
        page.click("#download")
    pending.value.save_as("corrected.jsonl")
    return [json.loads(line) for line in Path("corrected.jsonl").read_text().splitlines()]


def test_from_upload_through_correction_to_training_data(page, url, cli):
    Path("call.vtt").write_bytes(sample("a.vtt", 4))
    tagged = cli("tag", "call.vtt", "--format", "jsonl").records
    page.goto(url)
    upload(page, "call.vtt", sample("a.vtt", 4))
    assert download(page) == [record | {"checked": False} for record in tagged]

    least, second, *_ = sorted(range(len(tagged)), key=lambda i: tagged[i]["confidence"])
    current = "[...document.querySelectorAll('#segments li')].findIndex(li => li.ariaCurrent)"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert page.evaluate(current) == least
    page.select_option("#act", "fa")
    page.click("#accept")
    assert page.evaluate(current) == second

    page.locator("#segments button").first.click()
    page.get_by_label("Cut before find").click()
    page.select_option("#act", "%")
    page.reload()
    first, rest, *others = download(page)
    assert [first[key] for key in ("text", "act", "start", "checked")] == ["Did you", "%", 1, True]
    assert (rest["text"], rest["start"], rest["end"]) == ("find the café?", first["end"], 2.5)
    assert least == 0 or others[least - 1]["act"] == "fa"

    [[task]] = load_groups([Path("corrected.jsonl")], ())
    assert task.tagset == "swda" and task.train[0][0].act == "%"


def test_joining_resuming_and_undoing(page, url, cli):
    page.goto(url)
    page.fill("#text", "Ann: I think that\nBo: Uh-huh.\nAnn: it rains\nAnn: a lot.")
    page.check("#keep")
    page.click("#submit")
    before = download(page)
    page.locator("#segments button").nth(2).click()
    expect(page.locator("#join-previous")).to_be_disabled()
    page.click("#join-next")
    page.check("#resumed")
    page.select_option("#act", "ad")
    kept = [(r["text"], r["act"], r["resumed"]) for r in download(page) if r["speaker"] == "Ann"]
    assert kept == [("I think that", "ad", False), ("it rains a lot.", "ad", True)]
    for _ in range(3):
        page.click("#undo")
    assert download(page) == before

    page.click("#accept")
    page.once("dialog", lambda dialog: dialog.dismiss())
    upload(page, "other.txt", b"A: Hi.")
    assert len(said(page)) == 4
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#forget")
    assert said(page) == [] and page.evaluate("localStorage.length") == 0
    expect(page.locator("#text")).to_be_empty()


def test_correcting_goes_on_from_a_download(page, url, cli):
    page.goto(url)
    page.select_option("#tagset", "mrda")
    upload(page, "call.vtt", sample("a.vtt", 4))
    page.locator("#segments button").first.click()
    page.get_by_label("Cut before find").click()
    page.select_option("#act", "F")
    corrected = download(page)
    page.click("#forget")
    upload(page, "call-acts.jsonl", Path("corrected.jsonl").read_bytes())
    assert download(page) == corrected and corrected[0]["checked"]


def test_markup_stays_text_on_the_front_page(page, url, tmp_path):
    page.goto(url)
    upload(page, "<img src=x>.csv", b"")
    expect(page.locator("#message")).to_contain_text("<img src=x>.csv: it is empty")
    with (tmp_path / "a.csv").open("w") as stream:
        csv.writer(stream).writerows([("speaker", "text"), (MARKUP, MARKUP)])
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, ["<img src=x>.csv", (tmp_path / "a.csv").read_text()])
    page.click("#review")
    expect(page.locator("#words")).to_have_text(f"{MARKUP}: {MARKUP}")
    expect(page.locator("h1")).to_have_text("<img src=x>")
    assert page.locator("img").count() == 0


def test_the_front_page_asks_for_the_key(page, tmp_path, tiny_model):
    with service(tmp_path, "--model", tiny_model, "--api-key", "sesame") as client:
        page.goto(str(client.base_url))
        expect(page.locator("#message")).to_contain_text("needs its API key")
        page.fill("#text", "A: Do you like tea?")
        page.fill("#key", "sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".said")).to_have_text("Do you like tea?")
