import numpy as np
from hypothesis import given
from strategies import turns

from dialact import Conversation, Word
from dialact.core.words import split_words
from dialact.text.pauses import pause_evidence, pauses


def test_a_longer_pause_says_more_for_an_end():
    starts = [0, 0.3, 0.75, 1.6, 4]
    words = [Word("so", "A", start, start + 0.3) for start in starts]
    *evidence, last = pause_evidence(words)
    assert evidence[0] < 0 < evidence[1] < evidence[2] < evidence[3] and last == 0


def test_only_words_of_one_speaker_with_times_of_their_own_have_pauses():
    rows = split_words("i like tea", "A", 0, 1) + split_words("do you", "A", 3, 4)
    others = Word("yes", "B", 5, 6), Word("good", "A", 8, 9), Word("so", "A", 9.5, 10)
    unknown = [Word("now", "A", np.nan, np.nan)] * 2
    assert pauses([*rows, *others, Word("then", "A", 11), Word("bye", "A"), *unknown]) == {6: 0.5}


@given(turns)
def test_without_times_there_is_no_evidence(spoken):
    words = Conversation.from_turns(spoken).words
    assert np.array_equal(pause_evidence(words), np.zeros(len(words)))
