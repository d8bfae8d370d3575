"""`dialact inspect`, and the warnings that it shares with `tag`."""

from pathlib import Path

import pytest

CHAT = """\
(2:10:05 PM) *** Ann has joined the chat ***
(2:10:39 PM) Ann: My invoice is wrong.
(2:10:45 PM) Ann: Again.
(2:11:26 PM) Bo\x1b[2J: Which month?
"""


def test_inspect_as_json(cli):
    Path("a.txt").write_text(CHAT)
    Path("b.txt").write_text("[0:05] A: x\n[1:05] B: y")
    [[chat, timed]] = [
        found["files"] for found in cli("inspect", "a.txt", "--json", "b.txt").records
    ]
    assert (chat["format"], chat["layout"], chat["columns"]) == ("text", "Zendesk chat", ["time"])
    assert chat["speakers"][0] == {"name": "Ann", "turns": 1, "words": 5}
    assert chat["first_turns"][0]["text"] == "My invoice is wrong. Again."
    assert chat["set_aside"] == [{"line": 1, "reason": "notice", "text": CHAT.splitlines()[0]}]
    assert (timed["start"], timed["end"], timed["turns"], timed["words"]) == (5, 65, 2, 2)


def test_inspect_shows_text_as_text_and_goes_past_a_bad_file(cli):
    Path("in").mkdir()
    Path("in/a.txt").write_text("")
    Path("in/b.txt").write_text(CHAT)
    result = cli("inspect", "in")
    assert result.status == 1 and "a.txt: it is empty" in result.err
    for phrase in ("Zendesk chat", "2 turns, 7 words", "Bo\\x1b[2J", "has joined"):
        assert phrase in result.out
    cli("inspect", "in/a.txt", "--json").assert_refused("empty")


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.json", '{"text": "Ready? Yes. Is it far? No, near."}', "look like several"),
        ("a.csv", "who,text\n" + "".join(f"p{i % 150},so\n" for i in range(300)), "150 speakers"),
    ],
)
def test_inspect_and_tag_warn_alike(cli, tiny_model, name, content, warning):
    Path(name).write_text(content)
    result = cli("inspect", name, "--json")
    [message] = result.records[0]["files"][0]["warnings"]
    assert warning in message and result.err == cli("tag", name, "--model", tiny_model).err
