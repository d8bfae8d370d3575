from dataclasses import replace

from hypothesis import given
from strategies import conversation, labelled

from dialact.text.coding import decode, decode_as_paper, encode

INTERRUPTED = conversation("A sv the cause is", "B b uh-huh", "A +sv cars", "A qy you drive")


@given(labelled())
def test_coding_then_decoding_gives_back_the_conversation(c):
    assert tuple(decode(c.words, encode(c))) == c.segments


@given(labelled(resume_at_once=True))
def test_a_resumption_with_no_other_speaker_before_it_merges_with_its_start(c):
    merged = []
    for segment in c:
        if segment.resumed and merged[-1].speaker == segment.speaker:
            merged[-1] = replace(merged[-1], words=merged[-1].words + segment.words)
        else:
            merged.append(segment)
    assert list(decode(c.words, encode(c))) == merged


def test_an_interrupted_piece_ends_inside():
    assert encode(INTERRUPTED) == [None, None, None, "b", "sv", None, "qy"]


def test_the_papers_decoder_gives_an_interrupted_piece_the_other_speakers_act():
    decoded = decode_as_paper(INTERRUPTED.words, encode(INTERRUPTED))
    assert [segment.act for segment in decoded] == ["b", "b", "sv", "qy"]


def test_the_papers_decoder_leaves_a_piece_without_act_if_the_next_is_open_too():
    c = conversation("A sd we", "B qy do", "A +sd left", "B +qy you")
    assert [s.act for s in decode_as_paper(c.words, encode(c))] == [None, "sd", "sd", "qy"]


def test_a_resumption_of_nothing_starts_an_act():
    c = conversation("A b yeah", "B +sd cars")
    assert [(s.act, s.resumed) for s in decode(c.words, encode(c))] == [("b", False), ("sd", False)]
