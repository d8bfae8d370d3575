"""What dialact writes reads back as the same conversation, and tags as its source does."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import sample
from strategies import words

import dialact
from dialact import Conversation, Segment, Word
from dialact.core.words import split_text, split_words
from dialact.formats import writers

TIMES = st.integers(0, 40_000).map(lambda ms: ms / 1000)
CELLS = st.text("abc, |=é", min_size=1, max_size=5).map(str.strip).filter(bool)
OTHER = st.fixed_dictionaries({"model": CELLS, "times": st.just("twice")})


@st.composite
def rows(draw):
    """Without times, with a span that is shared out, or with each word's own."""
    speaker, texts = draw(st.sampled_from(["Ann", "Bo"])), draw(st.lists(PLAIN, min_size=1))
    start, kind = draw(TIMES), draw(st.sampled_from(["none", "row", "start", "words"]))
    if kind == "words":
        spans = [(round(start + at / 2, 3), round(start + at / 2 + 0.3, 3)) for at in range(99)]
        texts = split_text(" ".join(texts))
        own = (Word(t, speaker, *span, draw(st.booleans())) for t, span in zip(texts, spans))  # noqa: B905
        return Segment(tuple(own), extra=draw(OTHER))
    end = round(start + len(texts) * 0.4, 3) if kind == "row" else None
    own = split_words(" ".join(texts), speaker, None if kind == "none" else start, end)
    return Segment(own, extra=draw(OTHER))


PLAIN = words.filter(str.isprintable)
CONVERSATIONS = st.builds(
    Conversation,
    st.just("call"),
    st.lists(rows(), min_size=1, max_size=6).map(tuple),
    st.booleans(),
    language=st.just("any"),
)


@pytest.mark.parametrize(
    ("format", "listed"), [("jsonl", False), ("jsonl", True), ("csv", False), ("xlsx", False)]
)
@settings(max_examples=30)
@given(conversation=CONVERSATIONS, linked=st.booleans())
def test_what_was_written_reads_back_equal(tagger, tmp_path, format, listed, conversation, linked):
    tagged = tagger.tag(conversation)
    tagged = dialact.link(tagged) if linked else tagged
    writers.write([tagged], format, path := tmp_path / f"acts.{format}", listed)
    assert (found := dialact.read(path)) == tagged
    assert found.words == conversation.words
    assert [s.text for s in found] == [s.text for s in tagged]
    assert (found.tagset, found.model, found.tagset_guessed) == ("general", tagged.model, False)
    assert tagged.model in ("general", "multilingual")


@pytest.mark.parametrize("name", ["whisperx.json", "messages.json", "a.vtt"])
@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_a_saved_result_is_tagged_as_its_source_is(cli, name, ending):
    Path(name).write_bytes(sample(name))
    cli("tag", name, "-o", f"acts.{ending}", "--model", "swda")
    again = cli("tag", f"acts.{ending}", "--format", "jsonl").records
    assert again == cli("tag", name, "--format", "jsonl").records


def test_a_chat_keeps_where_its_messages_end_and_no_other_cut(tagger, tmp_path):
    chat = replace(Conversation.from_turns([("A", "Hi. I am"), ("A", "late.")]), rows_bind=True)
    writers.write([tagger.tag(chat)], "jsonl", path := tmp_path / "chat.jsonl")
    ends = [(r["text"], r["ends_message"]) for r in map(json.loads, path.read_text().splitlines())]
    assert ends == [("Hi.", False), ("I am", True), ("late.", True)]


def test_a_tag_set_is_guessed_only_where_the_file_does_not_say(read):
    header = "speaker,text,act,tagset\n"
    said = read("a.csv", f"{header}A,Hm.,b,mrda-full\nB,So.,s,mrda-full\n")
    assert (said.tagset, said.tagset_guessed) == ("mrda-full", False)
    silent = read("a.csv", f"{header}A,Hm.,b,\nB,So.,s,\n")
    assert (silent.tagset, silent.tagset_guessed) == ("mrda-general", True)
    assert "tagset" not in next(silent.records())
    recoded = read("a.csv", f"{header}A,Hm.,nod,general\nB,So.,tell,general\n")
    assert recoded.tagset is None


def test_a_copy_of_a_table_names_the_tag_set_of_each_column_of_acts(cli):
    Path("a.csv").write_text(
        "speaker,text,act,tagset,tagged_with\nA,Hello.,hi,mine,x\nB,Why?,ask,mine,x\n"
    )
    cli("tag", "a.csv", "-o", "b.csv")
    assert (dialact.read("b.csv").tagset, dialact.read("b.csv").model) == ("general", "general")
    assert dialact.read("b.csv", columns={"act": "act"}).tagset == "mine"


def test_a_copy_of_a_table_keeps_the_confidence_of_each_segment_in_a_row(cli):
    Path("a.csv").write_text("speaker,text\nA,Hello. Are you coming?\nB,Yes.\n")
    cli("tag", "a.csv", "-o", "b.csv")
    wanted = [record["confidence"] for record in cli("tag", "a.csv", "--format", "jsonl").records]
    assert [segment.confidence for segment in dialact.read("b.csv")] == wanted and len(wanted) == 3


def test_a_corrected_start_wins_over_the_word_times(read, caplog):
    record = {"speaker": "A", "text": "a b", "start": 9, "end": 10, "word_times": [[1, 2], [2, 3]]}
    assert read("a.jsonl", json.dumps(record))[0].start == 9
    assert "do not fit" in caplog.text


@pytest.mark.parametrize("command", ["evaluate", "agreement"])
def test_files_that_state_two_tag_sets_are_not_scored(cli, command):
    for tagset in ("mrda-general", "mrda-full"):
        Path(f"{tagset}.csv").write_text(f"speaker,text,act,tagset\nA,So.,s,{tagset}\n")
    cli(command, "mrda-general.csv", "mrda-full.csv").assert_refused("mrda-full", "from")


def test_a_users_own_tagset_column_is_kept(cli):
    Path("a.csv").write_text("speaker,text,tagset\nA,Hello.,pilot\nB,Why?,main\n")
    cli("tag", "a.csv", "-o", "b.csv")
    assert [s.extra["input_tagset"] for s in dialact.read("b.csv")] == ["pilot", "main"]
    assert cli("summary", "b.csv").status == 0


def test_a_table_of_a_slow_chat_and_a_call_reads_back_as_both(cli):
    Path("slow.txt").write_text("[0:04] A: Are you there?\n[12:09] B: Yes.\n[48:00] B: Why?\n")
    Path("chat.json").write_bytes(sample("messages.json"))
    cli("tag", "slow.txt", "chat.json", "-o", "both.csv")
    assert [talk.rows_bind for talk in dialact.read_all("both.csv")] == [False, True]


def test_an_act_of_ones_own_does_not_keep_the_models_name_and_group(read):
    text = "speaker,text,act,act_name,act_group,tagset\nA,Hello.,open,Greeting,social,general\n"
    [segment] = read("a.csv", text)
    assert (segment.act, segment.act_name, segment.act_group) == ("open", None, None)


def test_a_copy_keeps_the_names_and_groups_of_a_rows_segments(read):
    text = (
        "speaker,text,act,act_name,act_group\nA,Hi. Why?,h (1) | q (1),Hi | Ask,social | question"
    )
    found = [(s.act_name, s.act_group) for s in read("a.csv", text)]
    assert found == [("Hi", "social"), ("Ask", "question")]


def test_damage_far_into_our_own_records_is_found_on_its_line(read):
    [record] = Conversation.from_turns([("A", "A café. " * 50)]).records()
    line = json.dumps(record, ensure_ascii=False).encode() + b"\n"
    assert len(read("a.jsonl", line * 3000)) == 3000
    with pytest.raises(dialact.DialactError, match="line 2901: the byte 0xff"):
        read("a.jsonl", line * 2900 + line.replace(b"A c", b"\xff", 1) + line * 99)
