"""What holds for all formats alike."""

import io
import random
import zipfile
from functools import partial
from pathlib import Path

import pytest
from samples import WRITERS, pairs, sample, turns

import dialact
from dialact import Conversation, DialactError
from dialact.formats import source

NUMBERED = {"Speaker 0": "Ann", "Speaker 1": "Bo"}
PACKAGES = [name for name in WRITERS if name.endswith((".docx", ".xlsx"))]
TEXTS = [name for name in WRITERS if name not in PACKAGES]


def repacked(data, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", 8) as new,
    ):
        for name in old.namelist():
            main = name.endswith(("/document.xml", "/sheet1.xml"))
            new.writestr(name, change(old.read(name)) if main else old.read(name))
    return out.getvalue()


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_words_speakers_times_and_acts(read, tagger, caplog, name):
    wanted = Conversation.from_turns([turn[:2] for turn in turns()])
    found = read(name, sample(name))
    assert [(NUMBERED.get(who, who), text) for who, text in pairs(found)] == pairs(wanted)
    if name != "messages.json":
        assert [segment.start for segment in found] == [turn.start for turn in turns()]
    ours, theirs = ([s.act for s in tagger.tag(c, keep_segments=True)] for c in (wanted, found))
    assert ours == theirs
    assert not caplog.messages
    assert read("no-ending", sample(name)).words == found.words


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_saved_on_windows(read, name, encoding):
    saved = sample(name).decode().rstrip().replace("\n", "\r\n").encode(encoding)
    assert read(name, saved) == read(name, sample(name))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "content",
    [b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04cut", b"<!DOCTYPE html>\n<p>Not found</p>"],
)
def test_an_empty_binary_or_unrelated_file_is_refused_by_name(read, name, content):
    with pytest.raises(DialactError, match=name):
        read(name, content)


@pytest.mark.parametrize("name", [n for n in WRITERS if n.endswith(("json", "eaf", "Grid", "x"))])
def test_a_file_cut_short_is_refused(read, name):
    with pytest.raises(DialactError, match=name):
        read(name, sample(name)[:-30])


def mutate(data, chance):
    odd = [b"null", b"[]", b"{}", b'""', b"-1", b"1e999", b"9" * 400, b"\n", b'"', b"<", b":", b" "]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        stop = at + chance.choice([0, 1, 3, 20])
        if chance.random() < 0.5 and (colon := data.find(b'": ', at)) > 0:  # a whole JSON value
            at, stop = colon + 3, min(data.find(end, colon) % (len(data) + 1) for end in b",\n")
        other = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice([*odd, b"", b"", data[other : other + 30]]) + data[stop:]
    return data


def check_mutations(read, name, data, damaged, times):
    """Slight damage leaves many files readable, with most of their words. Others are refused."""
    whole, intact = {word.text for word in read(name, data).words}, 0
    for _ in range(times):
        try:
            found = read(name, damaged())
        except DialactError as error:
            assert name in str(error)
        else:
            assert all(segment.words for segment in found)
            intact += 2 * len(whole & {word.text for word in found.words}) > len(whole)
    assert intact >= times / 25


@pytest.mark.parametrize("name", WRITERS)
def test_a_mutated_file_gives_words_or_our_own_error(read, name):
    chance, data = random.Random(name), sample(name)
    if name in PACKAGES:
        spoil = partial(mutate, chance=chance)
        some = lambda xml: spoil(xml) if chance.random() < 0.2 else xml  # noqa: E731
        check_mutations(read, name, data, partial(repacked, data, some), 25)
    else:
        check_mutations(read, name, data, partial(mutate, data, chance), 200)


@pytest.mark.parametrize("name", ["a.eaf", *PACKAGES])
def test_xml_entities_are_never_expanded(read, name):
    def declare(xml):
        return b'<!DOCTYPE a [<!ENTITY e "word">]>' + xml.split(b"?>")[-1].replace(b"Did", b"&e;")

    with pytest.raises(DialactError, match="XML entities"):
        read(name, repacked(sample(name), declare) if name in PACKAGES else declare(sample(name)))


def test_limits_on_unpacking_and_nesting(read, monkeypatch):
    with pytest.raises(DialactError, match="nested too deeply"):
        read("a.json", "[" * 200_000)
    with pytest.raises(DialactError, match=r"a\.eaf.*depth"):
        read("a.eaf", "<ANNOTATION_DOCUMENT>" + "<a>" * 5000)
    monkeypatch.setattr(source, "LARGEST_FILE", 2**20)
    with pytest.raises(DialactError, match="unpacks to more than the limit"):
        read("a.xlsx", repacked(sample("a.xlsx"), lambda xml: xml + b" " * 2**21))


def test_the_format_can_be_named(cli):
    Path("a.log").write_text("Note: this is all prose\n")
    [record] = cli(
        "tag", "a.log", "--input-format=plain", "--keep-segments", "--format=jsonl"
    ).records
    assert (record["speaker"], record["text"]) == ("", "Note: this is all prose")
    cli("tag", "a.log", "--input-format", "nope").assert_refused("'nope'", "captions")


# Words and speakers in files that real programs wrote.
REAL = {
    "assemblyai.json": (60, 1), "aws-channels.json": (344, 2), "aws-speakers.json": (354, 3),
    "calls.ctm": (1724, 2), "calls.stm": (1788, 4), "chat-messages.jsonl": (27, 2),
    "consultation-doctor.TextGrid": (927, 1), "consultation-patient.TextGrid": (486, 1),
    "deepgram.json": (226, 3), "elan.eaf": (43, 1), "podcast.srt": (5287, 5), "revai.json": (16, 2),
    "short-newlines.TextGrid": (4, 1), "talkbank-overlap.cha": (36, 2), "talkbank.cha": (81, 1),
    "teams-pasted.txt": (22, 2), "teams.docx": (62, 2), "teams.vtt": (64, 3),
    "unclosed-voice-tags.vtt": (90, 2), "utf16.TextGrid": (10, 1),
    "whisper-timestamped.json": (59, 1), "whisperx-no-speakers.json": (13, 1),
    "whisperx-word-speakers.json": (9, 2), "youtube-colour-tags.vtt": (8, 1),
    "youtube-rolling.vtt": (14, 1), "zoom.vtt": (28, 3),
}  # fmt: skip


@pytest.mark.parametrize("name", REAL)
def test_real_files_are_tagged_and_given_back(cli, shared, tiny_model, name):
    path = shared / "transcripts" / name
    words = [word for conversation in dialact.read_all(path) for word in conversation.words]
    assert (len(words), len({word.speaker for word in words})) == REAL[name]
    assert not [word for word in words if set(word.text) & set("<>[]{}@\x15")]
    for output in ("out.jsonl", "back/"):
        assert cli("tag", path, "--model", tiny_model, "-o", output).status == 0
    [result] = cli("evaluate", "out.jsonl", *Path("back").glob("[!.]*"), "--json").records
    assert result["accuracy"] == result["micro_f1"] == 100
