import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import conversation, turns
from tokenizers import Tokenizer

from dialact import Conversation
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import TOKENIZER, open_model
from dialact.text import conditions
from dialact.text.normalise import Style, normalise
from dialact.text.tokens import Featuriser
from dialact.text.windows import overlapping, window


@pytest.fixture(scope="module")
def featuriser():
    manifest, files = open_model(bundled_folder("swda"))
    return Featuriser(Tokenizer.from_buffer(files[TOKENIZER]), manifest.task.vocabulary, Style())


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("Well,", ("Well", ",", True)),
        ("“really?!”", ("really", "?", False)),
        ("it’s…", ("it's", ".", False)),
        ("SHOUTED!", ("SHOUTED", ".", False)),
        ("<Laughter>.", ("<Laughter>", ".", True)),
        ("ca-,", ("ca-", ",", False)),
        ("?", ("?", "?", False)),
    ],
)
def test_normalise(word, parts):
    assert normalise(word, Style()) == parts


def test_a_head_sees_only_the_capitals_and_marks_of_its_training_data():
    style = Style.of(["okay.", "right?"])
    assert normalise("Well,", style) == ("well", "", False)
    assert normalise("You?", style) == ("you", "?", False)


def test_conditions():
    c = conversation("A sd <Throat_clearing> It's U-, a co-op, so ca-,", "A % Ye-, -", "B x ...")
    assert [s.text for s in conditions.lower(c)] == [
        "<throatclearing> it's u- a co-op so ca",
        "ye-",
    ]
    assert conditions.without_dashes(c)[1].text == "Ye-,"
    assert [(len(s.words), s.act) for s in conditions.whole_turns(c)] == [(9, None), (1, None)]


@given(turns)
def test_turn_tokens_stand_at_speaker_changes_alone(featuriser, rows):
    c = Conversation.from_turns(rows)
    tokens = featuriser(c.words)
    vocabulary = featuriser.vocabulary
    assert (tokens.ids == vocabulary.turn).sum() == len(conditions.whole_turns(c)) + 1
    assert tokens.ids[tokens.scored].tolist() == [featuriser.spell(w.text)[0][-1] for w in c.words]


def test_text_cannot_spell_a_special_token(featuriser):
    vocabulary = featuriser.vocabulary
    ids = {
        i for word in ("a[SEP]b", "a[CLS]b", "TURN", "<TURN>") for i in featuriser.spell(word)[0]
    }
    assert not ids & {vocabulary.first, vocabulary.last, vocabulary.turn}


def test_a_frequent_word_is_one_token(featuriser):
    assert [len(featuriser.spell(word)[0]) for word in ("Uh-huh.", "it's", "don’t")] == [1, 1, 1]


@given(st.integers(1, 2000), st.integers(16, 200))
def test_windows_are_of_one_length_and_overlap(length, size):
    spans = np.array(overlapping(length, size, size // 4))
    assert (spans[0, 0], spans[-1, 1]) == (0, length)
    assert set(spans[:, 1] - spans[:, 0]) == {min(length, size - 2)}
    assert (spans[:-1, 1] - spans[1:, 0] >= size // 4).all()


def test_a_window_does_not_depend_on_who_spoke_before_it(featuriser):
    later = [("A", "so"), ("B", "yes"), ("A", "fine")]
    seen = []
    for opener in "AB":
        tokens = featuriser(Conversation.from_turns([(opener, "hi"), ("C", "hi"), *later]).words)
        seen.append(window(tokens, 4, len(tokens), featuriser.vocabulary).features.tolist())
    assert seen[0] == seen[1]
