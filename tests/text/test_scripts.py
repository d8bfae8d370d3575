"""Scripts without spaces, and capitals and marks beyond ASCII."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Conversation, load
from dialact.core.words import split_text, split_words, squeezed, text_of
from dialact.text.normalise import Style, normalise

mixed = st.text("我们あーก\u0e35aB1 ，。？「」（(“”\"'.,-_😀", max_size=14)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("好。我用iPhone 12，OK？", "好。|我|用|iPhone|12，|OK？"),
        ("彼は「はい」と。", "彼|は|「は|い」|と。"),
        ("ดีค่ะ", "ดี|ค่|ะ"),
        ("네, 좋아요. ¿Sí?", "네,|좋아요.|¿Sí?"),
    ],
)
def test_what_a_word_is(text, words):
    assert split_text(text) == words.split("|")


@given(mixed)
def test_every_character_comes_back_and_no_space_is_added(text):
    assert text_of(split_words(text, "A")) == squeezed(text)


@given(mixed, mixed, st.integers(0, 10), st.integers(0, 20))
def test_any_run_of_words_reads_back_as_those_words(one, other, start, stop):
    words = (*split_words(one, "A"), *split_words(other, "A"))[start:stop]
    assert split_text(text_of(words)) == [word.text for word in words]


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("Привет!", ("Привет", ".", True)),
        ("ÖBB,", ("ÖBB", ",", False)),
        ("¿Él?", ("Él", "?", True)),
        ("吗？」", ("吗", "?", False)),
        ("„Ja.“", ("Ja", ".", True)),
    ],
)
def test_capitals_and_marks_follow_unicode(word, parts):
    assert normalise(word, Style()) == parts


def test_a_model_that_knows_only_spaces_reads_what_lies_between_them():
    tagger = load("swda")
    turns = [("A", "I met 王小明。 Thank you. 你好。谢谢。"), ("B", "好的")]
    talk = Conversation.from_turns(turns, language="any")
    tagged, live = tagger.tag(talk), tagger.stream(language="any")
    streamed = [*(s for turn in turns for s in live.add(*turn)), *live.close()]
    assert tagged.words == talk.words and len(tagged) > 2
    assert [s.words for s in streamed] == [s.words for s in tagged]
    assert " ".join(s.text for s in tagged) == " ".join(text for _, text in turns)


def test_a_recognisers_pieces_time_their_characters(read):
    pieces = [("你好", 0, 1), ("我", 2, 3), ("来了。", 3, 4)]
    words = [dict(zip(("word", "start", "end"), piece, strict=True)) for piece in pieces]
    heard = {"segments": [{"start": 0, "end": 4, "text": "你好 我来了。", "words": words}]}
    [row] = read("a.json", json.dumps(heard))
    assert row.text == "你好 我来了。"
    assert [word.start for word in row.words] == [0, 0, 2, 3, 3]


def test_a_captions_lines_are_joined_without_a_space(read):
    cue = "WEBVTT\n\n00:00.000 --> 00:02.000\n<v A>今日は\n晴れです。\n"
    assert read("a.vtt", cue)[0].text == "今日は晴れです。"


def test_a_wrapped_line_gains_no_space(read):
    assert read("a.txt", "A: 我今天\n不想去。\nB: 好。\nA: 你呢？\n")[0].text == "我今天不想去。"
    assert read("a.csv", 'speaker,text\nA,"我今天\n不想去。"\n')[0].text == "我今天不想去。"


def test_a_full_width_colon_ends_a_captions_speaker(read):
    lines = "张三：你好。", "李四：好。", "张三：你呢？", "李四：很好。"
    cues = (f"{i + 1}\n00:00:0{i},000 --> 00:00:0{i},900\n{t}\n\n" for i, t in enumerate(lines))
    assert [f"{row.speaker}：{row.text}" for row in read("a.srt", "".join(cues))] == list(lines)


def test_counts_and_times_that_go_by_spaces_still_fit(read):
    row = {"speaker": "A", "text": "你好 再见", "times": [[0, 1], [2, 3]]}
    assert [w.start for w in read("a.jsonl", json.dumps(row)).words] == [0, 0, 2, 2]
    table = "speaker,text,act\nA,你好 再见 朋友,fp (1) | fc (2)\n"
    assert [(s.text, s.act) for s in read("a.csv", table)] == [("你好", "fp"), ("再见 朋友", "fc")]


def test_measures_count_characters(cli):
    Path("a.csv").write_text("speaker,text,act\nA,我用iPhone。,statement\nB,好。,yes\n")
    assert next(csv.DictReader(cli("summary", "a.csv").out.splitlines()))["speaker_words"] == "3"
