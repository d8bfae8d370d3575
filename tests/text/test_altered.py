import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from strategies import conversation, turns

from dialact import Conversation
from dialact.text.altered import ALTERED, captioned, recognised, texted, typed, without_speakers
from dialact.text.heard import heard

TALK = conversation("A sd Uh, I, I saw th-, the <Noise> -", "B b Uh-huh.", "A +sd big dog.")


@pytest.mark.parametrize("alter", ALTERED.values())
@given(turns)
def test_the_text_depends_on_the_seed_and_not_on_the_acts(alter, spoken):
    plain = Conversation.from_turns(spoken)
    labelled = replace(plain, segments=tuple(replace(s, act="sd") for s in plain))
    altered = alter(labelled, 1)
    assert altered.words == alter(plain, 1).words
    assert all(word.text.split() == [word.text] for word in altered.words)
    assert all(segment.words and segment.act == "sd" for segment in altered)


def test_recognised_text_is_tidied_and_has_some_wrong_words():
    stems = {w.text.lower().strip(",.") for seed in range(20) for w in recognised(TALK, seed).words}
    assert stems == {"i", "saw", "the", "uh-huh", "big", "dog"}
    heard = recognised(conversation(*(f"A sd w{i}" for i in range(3000))), 0)
    assert 0.01 < 1 - len(heard) / 3000 < 0.03
    assert 0.05 < 1 - len({w.text.lower().strip(",.") for w in heard.words}) / 3000 < 0.09


def test_backchannels_and_fillers_are_respelled_and_nothing_else():
    talks = [ALTERED["respelled"](TALK, seed) for seed in range(60)]
    assert {"Mhm.", "Uh huh.", "Mm-hmm."} <= {talk[1].text for talk in talks}
    assert {talk[0].words[0].text for talk in talks} == {"Uh,", "Er,", "Eh,", "Uhh,"}
    assert {(talk[0].words[1:], talk[2]) for talk in talks} == {(TALK[0].words[1:], TALK[2])}


def test_typed_text_is_fluent_and_never_interrupted():
    chat = typed(TALK, 0)
    assert [(s.act, s.resumed) for s in chat] == [("sd", False), ("b", False)]
    assert chat[0].text.lower() == "i saw the big dog"


def test_without_speakers_nothing_is_resumed():
    assert [(s.speaker, s.resumed) for s in without_speakers(TALK, 0)] == [("", False)] * 3


def test_captions_have_no_speakers_and_capitals_only_where_a_sentence_starts():
    talk = conversation("A sd We saw the dog", "B b Mm-hmm.", "B qy The big one?")
    forms = [captioned(talk, seed) for seed in range(40)]
    assert {len(form) for form in forms} == {2, 3}
    assert {word.speaker for form in forms for word in form.words} == {""}
    pairs = {(a.text, b.text) for form in forms for a, b in pairwise(form.words)}
    assert {("dog.", "The"), ("dog,", "the")} <= pairs
    assert not {("dog.", "the"), ("dog,", "The")} & pairs


def test_texts_have_slang_and_emoji_within_their_segments():
    talk = conversation("A ft Thank you.", "B bd No problem.")
    forms = [texted(talk, seed) for seed in range(60)]
    assert {tuple(segment.act for segment in form) for form in forms} == {("ft", "bd")}
    words = {word.text for form in forms for word in form.words}
    assert {"thx", "np"} <= words and not all(map(str.isascii, words))


def test_heard_text_has_a_recognisers_spellings_and_about_a_fifth_wrong():
    forms = [heard(TALK, seed) for seed in range(60)]
    words = {word.text for form in forms for word in form.words}
    assert {"um", "mhm", "dog"} <= words and all(re.fullmatch("[a-z']+(-huh)?", w) for w in words)
    assert {any(segment.resumed for segment in form) for form in forms} == {True, False}
    said = conversation(*(f"A sd {' '.join(f'w{i}x{j}' for j in range(8))}" for i in range(60)))
    kept = [len({w.text for w in heard(said, seed).words}) / 480 for seed in range(20)]
    assert 0.1 < 1 - sum(kept) / 20 < 0.25 and max(kept) - min(kept) > 0.05


def test_an_act_whose_start_is_lost_does_not_join_an_earlier_one():
    talk = conversation(
        "A qy Do you?", "B ny Yes.", "A sd Uh,", "B b Right.", "A +sd we went home."
    )
    assert not any(segment.resumed for segment in recognised(talk, 0))


def test_heard_words_keep_their_times_and_long_events_go():
    turn = {
        "speaker": "A",
        "text": "<talking to the dog> we are going to walk",
        "start": 0,
        "end": 9,
    }
    talk = Conversation.from_turns([turn])
    words = [word for seed in range(30) for word in heard(talk, seed).words]
    assert {(w.start, w.end) for w in words} == {(w.start, w.end) for w in talk.words[4:]}
    assert all(word.estimated for word in words)
