"""The review page with a mouse, in a narrow window, and over a slow line."""

import pytest
from playwright.sync_api import expect
from reviewing import current, press, review, shown, write_records

DEFINITION = "Says back what the client said, and no more than that. " * 9 + "The end."
BOOK = f'tag,name,definition\nsay,Says\nask,Asks\nre,Reflection,"{DEFINITION}"\nthx,Thanks\n'


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review") / "study"
    rows = [(("Agent", "Caller", "Boss")[n % 3], f"Row {n}.", "say", 0.5) for n in range(60)]
    write_records(folder / "call.jsonl", rows)
    write_records(folder / "short.jsonl", rows[:2])
    (folder / "<b>broken.json").write_text("{")
    (folder / "consent.pdf").write_text("Signed.")
    (book := folder.with_name("book.csv")).write_text(BOOK)
    with review(folder, "--codebook", book) as process:
        yield process.url


@pytest.fixture
def desk(page, url, request):
    """The long transcript, under a coder's name that no other test has."""
    page.goto(f"{url}&conversation=1&order=text&coder={request.node.name}")
    shown(page)
    return page


def hold(page, route):
    """Keeps the next such request back, and gives the function that lets it go or fail."""
    held = []
    page.route(f"**/api/{route}?*", lambda request: held.append(request), times=1)

    def release(fail=False):
        while not held:
            page.evaluate("0")
        held[0].abort() if fail else held[0].continue_()

    return release


def test_the_mouse_chooses_among_all_speakers(desk):
    desk.click("#desk-speaker")
    expect(desk.locator("#desk-speakers bdi")).to_have_text(["Agent", "Caller", "Boss"])
    desk.locator("#desk-speakers li", has_text="Boss").click()
    assert shown(desk, "by")[0] == "Boss"


def test_leaving_the_speakers_box_saves_nothing_and_the_click_counts(desk):
    press(desk, "Alt+w", *"Cal")
    desk.get_by_text("Row 4.").click()
    expect(current(desk)).to_have_text("Row 4.")
    expect(desk.locator("#desk-undo")).to_be_disabled()


@pytest.mark.parametrize(
    ("keys", "name"),
    [("caller", "Caller"), ("cal", "Caller"), ([*"Cal", "ArrowDown"], "Cal"), ("Di", "Di")],
)
def test_a_typed_name_is_a_known_speakers_unless_a_new_one_is_chosen(desk, keys, name):
    press(desk, "Alt+w", *keys, "Enter")
    assert shown(desk, "by")[0] == name


def test_a_click_shows_the_whole_definition_and_saves_nothing(desk):
    desk.locator("#desk-options li", has_text="Reflection").click()
    definition = desk.locator("#desk-definition")
    expect(definition).to_contain_text("The end.")
    expect(definition).to_be_in_viewport(ratio=1)
    assert definition.evaluate("p => p.scrollHeight <= p.clientHeight")
    expect(desk.locator("#desk-undo")).to_be_disabled()
    desk.click("#desk-accept")
    desk.locator("#desk-options li", has_text="Thanks").dblclick()
    expect(current(desk)).to_have_text("Row 2.")
    assert shown(desk)[:3] == ["Reflection", "Thanks", "Says"]


@pytest.mark.parametrize("width", [360, 800])
def test_undo_stays_in_sight_in_a_narrow_window(desk, width):
    desk.set_viewport_size({"width": width, "height": 700})
    press(desk, *["Alt+ArrowDown"] * 20, "Enter")
    assert desk.evaluate("scrollY") > 300
    for part in (current(desk), desk.locator("#desk-undo"), desk.locator("#desk-accept")):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_page_names_the_files_that_were_left_out(page, url):
    page.goto(f"{url}&coder=Ann")
    expect(page.locator("#left-out li")).to_contain_text(["<b>broken.json", "consent.pdf"])
    expect(page.locator("#left-out li").first).to_be_visible()


def test_back_and_forward_go_between_the_views(page, url):
    page.goto(url)
    page.fill("#name", "Back")
    page.keyboard.press("Enter")
    page.click("#show-disputes")
    expect(page.locator("#settle")).to_be_visible()
    page.go_back()
    page.click("#queue-confidence")
    shown(page)
    press(page, "Enter", "Enter")
    page.click("#desk-report")
    expect(page.locator("#report")).to_be_visible()
    for go, views in ((page.go_back, "desk-work home door"), (page.go_forward, "home desk-work")):
        for view in views.split():
            go()
            expect(page.locator(f"#{view}")).to_be_visible()
            assert page.url.startswith(url)
    expect(current(page)).to_have_text("Row 2.")


def test_keys_and_clicks_that_come_during_a_save_are_done_in_order(desk):
    release = hold(desk, "edit")
    desk.keyboard.type("ask\nthanx")
    desk.keyboard.press("Backspace")
    desk.keyboard.type("\n\nrefl\n")
    for key in ("Control+z", "Alt+w", *"cal", "Enter"):
        desk.keyboard.press(key)
    desk.get_by_text("Row 6.").click()
    desk.keyboard.type("ask\nth")
    release()
    assert shown(desk)[:7] == ["Asks", "Thanks", "Says", "Says", "Says", "Says", "Asks"]
    assert shown(desk, "state")[2:4] == ["checked", "0.50"] and shown(desk, "by")[3] == "Caller"
    expect(desk.locator("#desk-act")).to_have_value("th")


@pytest.mark.parametrize(("at", "acts"), [(0, ["Says", "Says"]), (2, ["Says", "Asks"])])
def test_keys_for_a_segment_that_does_not_come_change_no_other(page, url, at, acts):
    """The save fails in the first case, and the queue ends in the second."""
    page.route("**/api/queue?*", lambda route: route.fulfill(json=[]))
    page.goto(f"{url}&conversation=2&order=text&at={at}&coder=Ahead{at}")
    shown(page)
    release = hold(page, "edit")
    page.keyboard.type("ask\nthan\n")
    release(fail=not at)
    expect(page.locator("#message")).to_contain_text("meanwhile was not done")
    assert shown(page) == acts
