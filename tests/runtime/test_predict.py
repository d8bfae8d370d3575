"""The decoder and the blending, over networks whose scores are known."""

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from dialact import Conversation
from dialact.runtime.predict import Predictor
from dialact.runtime.segments import Acts
from dialact.text.normalise import Style
from dialact.text.tokens import Featuriser, Vocabulary
from dialact.text.windows import Windows

# For each word: ends an act, weight, statement, question.
SCORES = {"so": (-9, -9, 1, 0), "said": (9, 0, 4, 0), "asked": (9, 0, 0, 4)}
TABLE = np.array([*SCORES.values(), *[(0, 0, 0, 0)] * 4], np.float32)


def predictor(network=lambda ids, features: TABLE[ids]):
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(SCORES)}, "so"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    featuriser = Featuriser(tokenizer, Vocabulary(3, 4, 5, 6), Style())
    return Predictor(
        featuriser, network, Acts({"s": "Statement", "q": "Question"}), Windows(16, 4), 2
    )


def tagged(*turns, **options):
    result = predictor()(Conversation.from_turns(turns), **options)
    return [(s.text, s.act, s.resumed) for s in result]


def test_an_interrupted_segment_gets_the_act_of_its_resumption():
    assert tagged(("A", "so so"), ("B", "said"), ("C", "said"), ("A", "so asked said")) == [
        ("so so", "q", False),
        ("said", "s", False),
        ("said", "s", False),
        ("so asked", "q", True),
        ("said", "s", False),
    ]


def test_a_segment_that_is_never_resumed_still_gets_an_act():
    assert tagged(("A", "so"), ("B", "asked")) == [("so", "s", False), ("asked", "q", False)]


def test_nothing_is_resumed_after_a_long_silence():
    result = tagged(("A", "so"), ("B", "said " * 150), ("A", "asked"))
    assert (result[0], result[-1]) == (("so", "s", False), ("asked", "q", False))


def test_rows_bind_only_with_keep_segments():
    rows = ("A", "said so"), ("A", "asked")
    assert [text for text, *_ in tagged(*rows)] == ["said", "so asked"]
    assert [text for text, *_ in tagged(*rows, keep_segments=True)] == ["said so", "asked"]


def test_confidence_is_the_probability_of_the_act_in_whichever_windows_it_lies():
    result = predictor()(Conversation.from_turns([("A", "asked " * 5000)]))
    assert len(result) == 5000
    assert [s.confidence for s in result] == pytest.approx([1 / (1 + np.exp(-4))] * 5000, abs=1e-3)


def test_the_middle_of_a_window_outweighs_the_edge_of_its_neighbour():
    def wrong_at_edges(ids, features):
        scores = TABLE[ids]
        scores[:, [1, -2]] *= -1
        return scores

    result = predictor(wrong_at_edges)(Conversation.from_turns([("A", "so asked " * 50)]))
    assert [(s.text, s.act) for s in result] == [("so asked", "q")] * 50
