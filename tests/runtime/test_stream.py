import io
import json
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runtime.test_predict import predictor
from strategies import turns

import dialact
from dialact import Conversation, DialactError
from dialact.formats.live import LONGEST_LINE, read_live
from dialact.formats.source import Options
from dialact.runtime.stream import LONGEST_SEGMENT, LONGEST_WAIT, SETTLING_WORDS, Stream

STORED = Path(__file__).parents[1] / "stored"
TALK = [("Ann", "Do you like tea?"), ("Bo", "Yes, I do. And you?"), ("Ann", "Not much.")]
AS_TEXT = "".join(f"{speaker}: {text}\n" for speaker, text in TALK)
AS_CSV = "speaker,text\n" + "".join(f'{speaker},"{text}"\n' for speaker, text in TALK)
AS_JSON = "".join(json.dumps({"speaker": s, "text": text}) + "\n" for s, text in TALK)

known_turns = st.lists(
    st.tuples(
        st.sampled_from("ABC"),
        st.lists(st.sampled_from(["so", "said", "asked"]), min_size=1, max_size=4).map(" ".join),
    ),
    min_size=1,
    max_size=12,
)


def known():
    labeller = predictor()
    return Stream(lambda _: labeller, keep_segments=False, rows_bind=False)


def finals(stream, spoken):
    return [*(segment for turn in spoken for segment in stream.add(*turn)), *stream.close()]


def outline(segments):
    return [(s.speaker, s.text, s.act, s.resumed) for s in segments]


@given(known_turns)
def test_where_context_is_idle_live_equals_offline(spoken):
    def cuts_and_acts(segments):  # between equal scores, rounding decides
        return [(s.text, s.resumed, s.confidence > 0.51 and s.act) for s in segments]

    offline = predictor()(Conversation.from_turns(spoken))
    assert cuts_and_acts(finals(known(), spoken)) == cuts_and_acts(offline)


@settings(max_examples=25)
@given(turns)
def test_after_every_turn_each_word_is_either_final_or_provisional(tiny_model, spoken):
    stream, final = dialact.load(tiny_model).stream(), []
    for heard, turn in enumerate(spoken, 1):
        final += stream.add(*turn)
        words = Conversation("", (*final, *stream.provisional)).words
        assert words == Conversation.from_turns(spoken[:heard]).words


def test_a_label_is_final_after_the_reply_or_enough_words():
    stream = known()
    assert stream.add("A", "asked") == stream.add("B", "said") == ()
    assert [s.text for s in stream.add("A", "so")] == ["asked"]
    stream = known()
    assert stream.add("A", "said " + "so " * (SETTLING_WORDS - 1)) == ()
    assert [s.text for s in stream.add("A", "so")] == ["said"]


def test_an_interrupted_act_waits_only_so_long_and_its_rest_shares_its_label():
    stream = known()
    assert stream.add("A", "so") == stream.add("B", "said " * (LONGEST_WAIT - 1)) == ()
    assert outline(stream.add("B", "said"))[0] == ("A", "so", "s", False)
    assert outline(finals(stream, [("A", "asked asked")]))[-2:] == [
        ("A", "asked", "s", True),
        ("A", "asked", "q", False),
    ]


@pytest.mark.parametrize("speakers", ["A", "AB", range(10**6)])
@pytest.mark.parametrize("text", ["so so so so so", "so said so asked so"])
def test_what_is_held_does_not_grow(speakers, text):
    stream, words = known(), 0
    for speaker in islice(cycle(speakers), 200):
        words += sum(len(s.words) for s in stream.add(str(speaker), text))
        assert len(stream._words) < 2 * LONGEST_SEGMENT and len(stream._interrupted) < 30
    assert words + sum(len(s.words) for s in stream.close()) == 1000


def test_the_bundled_model_live(tagger):
    assert outline(finals(tagger.stream(), TALK)) == outline(
        tagger.tag(Conversation.from_turns(TALK))
    )
    whole = finals(tagger.stream(tagset="mrda", keep_segments=True), TALK)
    assert [(s.speaker, s.text) for s in whole] == TALK and whole[0].act == "Q"
    halves = [("A", "I went to the"), ("A", "store.")]
    assert len(finals(tagger.stream(), halves)) == 1
    assert len(finals(tagger.stream(rows_bind=True), halves)) == 2


@pytest.mark.parametrize("model", ["model-v2-memory", "model-v2-sentence", "model-v2-turn"])
def test_every_kind_of_model_tags_live(model):
    tagger = dialact.load(STORED / model)
    offline = tagger.tag(Conversation.from_turns(TALK))
    assert outline(finals(tagger.stream(), TALK)) == outline(offline)


def test_times_are_kept_and_a_closed_stream_takes_no_more(tagger):
    stream = tagger.stream()
    assert stream.add("A", " ") == stream.add("A", "Hello.", 1.5, 2) == ()
    assert [(s.start, s.end) for s in stream.close()] == [(1.5, 2)]
    assert stream.close() == stream.provisional == ()
    with pytest.raises(DialactError, match="closed"):
        stream.add("A", "Hello?")


@pytest.mark.parametrize("text", [AS_TEXT, AS_CSV, AS_JSON])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n")])
def test_each_live_format_gives_a_row_before_it_reads_on(text, saved):
    pipe = io.BytesIO(saved(text).encode())
    rows = read_live(pipe, Options())
    assert next(rows)[0][2:4] == TALK[0] and b"Bo" in pipe.getvalue()[pipe.tell() :]
    assert [row[2:4] for row, _ in rows] == TALK[1:]


def test_the_command_answers_a_turn_before_the_next_is_spoken():
    command = [sys.executable, "-m", "dialact", "tag", "--stream", "--format", "jsonl"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        process.stdin.write("Ann: Do you like tea?\n")
        first = json.loads(process.stdout.readline())
        last = json.loads(process.communicate()[0])
    assert (first["act"], first["first_word"], first["final"]) == ("yes_no_question", 0, False)
    assert last == first | {"final": True}


def test_saved_output_reads_as_its_standing_segments_even_if_cut_short(cli, read, example):
    result = cli("tag", "--stream", example, "--format", "jsonl")
    final = [(r["text"], r["act"]) for r in result.records if r["final"]]
    assert len(final) < len(result.records)
    assert [(s.text, s.act) for s in read("live.jsonl", result.out)] == final
    assert read("live.jsonl", result.out).words == dialact.read(example).words
    first_turn = "".join(result.out.splitlines(keepends=True)[:3])
    assert read("cut.jsonl", first_turn).words == dialact.read(example)[0].words


def test_a_new_conversation_id_starts_afresh_and_chat_messages_bind(cli):
    said = [("a", "I went to the"), ("a", "store."), ("b", "Hello.")]
    lines = (json.dumps({"conversation": c, "role": "user", "content": t}) for c, t in said)
    records = cli("tag", "--stream", "--format", "jsonl", stdin="\n".join(lines)).records
    final = [(r["conversation"], r["text"], r["first_word"]) for r in records if r["final"]]
    assert final == [(*turn, first) for turn, first in zip(said, (0, 4, 0), strict=True)]


def test_the_table_marks_each_row_and_shows_text_as_text(cli):
    lines = cli("tag", "--stream", "--keep-segments", stdin="A: Hello \x1b[2J\n").out.splitlines()
    assert [line.split()[0] for line in lines] == ["#", "provisional", "final"]
    assert lines[-1].endswith("Hello \\x1b[2J")


def test_a_bad_line_ends_the_run_after_the_earlier_words_are_final(cli):
    result = cli("tag", "--stream", "--format", "jsonl", stdin=AS_JSON + "{oops\n")
    assert result.status == 1 and "standard input, line 4: not valid JSON" in result.err
    final = [r["text"] for r in map(json.loads, result.out.splitlines()) if r["final"]]
    assert " ".join(final) == " ".join(text for _, text in TALK)


@pytest.mark.parametrize("records", [AS_CSV, AS_JSON])
def test_records_below_a_title_are_not_read_as_text(cli, records):
    result = cli("tag", "--stream", stdin="Exported: today\n" + records)
    assert result.status == 1 and "line 2: a table or JSON starts here" in result.err


@pytest.mark.parametrize(
    ("flags", "stdin", "phrase"),
    [
        (["-o", "out.jsonl"], AS_TEXT, "use > FILE"),
        (["--format", "html"], AS_TEXT, "table or jsonl"),
        (["--tagset", "none"], "", "unknown tag set"),
        (["."], "", "one file"),
        (["--input-format", "elan"], AS_TEXT, "live input is"),
        (["--input-format", "csv"], AS_TEXT, 'no "speaker" or "text" column'),
        ([], "WEBVTT\n", "--input-format plain"),
        ([], "A: Hello.\rB: Hi.\r", "line feed"),
        pytest.param([], "A: " + "a" * LONGEST_LINE, "limit of 1 MiB", id="long"),
    ],
)
def test_mistakes_are_refused(cli, flags, stdin, phrase):
    cli("tag", "--stream", *flags, stdin=stdin).assert_refused(phrase)
