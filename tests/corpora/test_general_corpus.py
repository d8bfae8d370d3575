"""The `general` corpus: stand-off labels, the conversations that a model wrote, and their join."""

import json
import re
import zipfile
from pathlib import Path

import pytest

import dialact
from dialact import Conversation, DialactError, Segment
from dialact.core.tagsets import get_tagset
from dialact.corpora.general import join, labels
from dialact.corpora.general.join import MORE, Text
from dialact.corpora.general.labels import ACTS, Labels, read_labels, read_written
from dialact.corpora.general.publishers import PUBLISHERS

ALL = {name: read_labels(name) for source in PUBLISHERS for name in (source, source + MORE)}


def test_the_guide_and_the_tag_set_agree():
    guide = (labels.FOLDER / "guide.md").read_text("utf-8")
    groups = {act: group for group, act in re.findall(r"\| (\w+) \| `(\w+)` \|", guide)}
    assert groups == get_tagset("general").groups and list(ACTS.values()) == list(groups)


def test_labels_tile_their_words_and_hold_no_text():
    for own in (own for part in ALL.values() for own in part):
        spans = [re.fullmatch(r"(\d+)-(\d+):(\w\w)", span) for span in own.segments.split()]
        assert [int(s[1]) for s in spans] == [0, *(int(s[2]) for s in spans[:-1])]
        assert all(int(s[1]) < int(s[2]) and s[3] in ACTS for s in spans)


def test_no_recording_is_both_trained_on_and_held_out():
    found = [own for part in ALL.values() for own in part]
    assert (
        len({own.conversation for own in found}) == len({own.words for own in found}) == len(found)
    )
    trained, held_out = (
        {own.conversation.partition("@")[0] for own in found if (own.split == "train") == wanted}
        for wanted in (True, False)
    )
    assert trained and held_out and not trained & held_out


def test_the_written_conversations_parse_and_use_every_act():
    written = [c for part in labels.WRITTEN_PARTS for c in read_written(labels.FOLDER / part)]
    assert len({c.id for c in written}) == len(written)
    assert {s.act for c in written for s in c} == set(ACTS.values())


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """Two samples of an invented channel, with labels for lines 100 to 199 of each."""
    with zipfile.ZipFile(path := tmp_path / "irc.zip", "w") as archive:
        for sample in (0, 2):
            lines = [f"rust 2020-01-01 [10:00] <u{i % 2}> line {i} of {sample}" for i in range(230)]
            lines[101] = "rust 2020-01-01 [10:00] <rustbot> beep"
            archive.writestr(f"x/new-domains/rust.{sample}.ascii.txt", "\n".join(lines))
    text, own = Text("irc", path), []
    for id, split in (("irc-rust.0@100", "train"), ("irc-rust.2@100", "test")):
        segments = tuple(Segment(row.words, "statement") for row in text[id])
        own.append(Labels.of(Conversation(id, segments), split))
    monkeypatch.setattr(join, "read_labels", lambda name: own * (name == "irc"))
    return text, own


def test_labels_join_their_text_and_the_rest_leaves_out_what_is_held_out(channel):
    text, own = channel
    [trained] = text.labelled(own, "train")
    assert [(s.speaker, s.text, s.act) for s in trained.segments[:2]] == [
        ("u0", "line 100 of 0", "statement"),
        ("u0", "line 102 of 0", "statement"),
    ]
    assert {c.id: len(c) for c in text.unlabelled()} == {"irc-rust.0@0": 100, "irc-rust.0@200": 30}


def test_another_edition_of_the_text_is_refused(channel):
    text, [own, _] = channel
    with pytest.raises(DialactError, match=r"irc-rust.0@100 are not those.*github.com"):
        text.labelled([own._replace(words="0" * 16)], "train")
    with pytest.raises(DialactError, match=r"no conversation irc-rust\.1"):
        text.labelled([own._replace(conversation="irc-rust.1@0")], "train")


def test_a_missing_or_wrong_archive_is_named(cli):
    Path("zips").mkdir()
    command = "corpus", "prepare", "general", "--from", "zips", "-o", "data"
    cli(*command).assert_refused("has no aci-bench.zip", "github.com/wyim")
    for publisher in PUBLISHERS.values():
        Path("zips", f"{publisher.archive}-main").mkdir()
    cli(*command).assert_refused("Is it the right corpus")
    assert not Path("data").exists()


def test_the_prepared_corpus_is_the_one_that_was_labelled(cli, shared):
    result = cli("corpus", "prepare", "general", "--from", shared / "corpora", "-o", "data")
    assert result.status == 0 and "model-labelled" in result.err

    def said(paths):
        found = (c for path in paths for c in dialact.read_all(path))
        return {c.id: [(s.speaker, s.text, s.act) for s in c] for c in found}

    for split in ("train", "val", "test"):
        first, ours = said((shared / "general" / split).iterdir()), said([f"data/{split}.jsonl"])
        changes = {
            (a[:2] == b[:2], a[2], b[2])
            for id in first
            for a, b in zip(first[id], ours[id], strict=True)
            if a != b
        }
        assert changes == ({(True, "yes", "acknowledgement")} if split == "train" else set())
    coded = list(dialact.read_all("data/sources/icsi-people/train.jsonl"))
    assert sum(map(len, coded)) == 75_067 and not {c.id for c in coded} & ours.keys()
    assert all(s.act == s.extra["possible_acts"][0] for c in coded for s in c)
    sources = json.loads(Path("data/corpus.json").read_text())["sources"]
    assert len(sources) == len(PUBLISHERS) + 2 and all(s["commercial_use"] for s in sources)
