"""The conversations that are marked for links, and those in other languages."""

from collections import Counter

import pytest

from dialact import DialactError
from dialact.corpora.general import labels
from dialact.corpora.links.marks import FOLDER, Mark, read_marks, read_written
from dialact.corpora.links.sources import SOURCES
from dialact.corpora.multilingual.parts import LANGUAGES, splits_of
from dialact.text.language import language_of


def test_inline_marks_become_offsets(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("# a\nAnn: So {Q1 will you?} {U Why?}\nBo: {A1+,F I'll go [by ten].}\n")
    [(conversation, marks)] = read_written(path)
    assert conversation[1].text == "I'll go by ten."
    assert marks == [Mark(1, 3, "+", (4, 8)), Mark(3, 4, "U"), Mark(4, 8, "F", (6, 8))]
    path.write_text("# a\nAnn: {Q1 Will you?}\n")
    with pytest.raises(DialactError, match="Q1 has no answer"):
        list(read_written(path))


def test_every_mark_is_of_a_labelled_conversation_or_a_written_one():
    kinds = Counter(
        m.kind for p in FOLDER.glob("written/*") for _, own in read_written(p) for m in own
    )
    assert min(kinds.values()) > 50 and len(kinds) == 7
    for path in FOLDER.glob("labels/*"):
        known = {own[:3] for own in labels.read_labels(path.stem)}
        assert {own[:3] for own in read_marks(path.stem)} <= known


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_its_segments_and_holds_out_only_native_talk(language):
    splits = splits_of(language)
    assert sum(len(talk) for own in splits.values() for talk in own) >= 4000
    for held_out in splits["val"], splits["test"]:
        assert held_out and all("native" in talk.id for talk in held_out)
        assert {language_of(talk) for talk in held_out} == {language}


def test_peoples_links_lead_to_a_later_row_of_another_speaker(shared):
    for name in ("ami-people", "mrda-people", "irc-people", "minecraft"):
        talk, marks = next(iter(SOURCES[name].read(shared / "corpora", "val")))
        linked = [(talk.words[m.start], talk.words[m.other[0]], m) for m in marks if m.other]
        assert linked and all(a.speaker != b.speaker and m.stop <= m.other[0] for a, b, m in linked)


def test_only_an_excerpts_last_questions_are_left_open(shared):
    def kinds(name):
        found = SOURCES[name].read(shared / "corpora", "val")
        return [(mark.kind, len(talk.words) - mark.stop) for talk, marks in found for mark in marks]

    assert all(kind != "0" for kind, _ in kinds("casino"))
    assert 0 <= max(left for kind, left in kinds("irc") + kinds("ami") if kind == "0") < 15
