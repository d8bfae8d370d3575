"""The conversations that are marked for links, and those in other languages."""

from collections import Counter

import pytest

from dialact import DialactError
from dialact.corpora.general import labels
from dialact.corpora.links.marks import FOLDER, Mark, read_marks, read_written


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


def test_each_language_has_its_segments():
    sizes = Counter()
    for conversation in labels.read_written("../multilingual/written"):
        sizes[conversation.id.split("-")[1]] += len(conversation)
    assert sizes.keys() == {"de", "es", "fr", "it", "ja", "nl", "pt", "ru", "zh"}
    assert min(sizes.values()) >= 4000
