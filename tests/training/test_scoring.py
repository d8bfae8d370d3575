from pathlib import Path

from dialact import Conversation, Segment, Word
from dialact.training.about import About
from dialact.training.data import make_dataset
from dialact.training.scoring import score
from dialact.training.settings import TransformerSettings

USES_PAUSES = Path(__file__).parents[1] / "stored" / "model-v5"


def test_the_times_of_labelled_rows_do_not_give_their_boundaries_away():
    def scores(times):
        texts = ["i", "like", "rain"] * 20
        rows = (Segment((Word(text, "A", *times(i)),), "tell") for i, text in enumerate(texts))
        calls = [Conversation("call", tuple(rows))]
        dataset = make_dataset(
            [Conversation("other", calls[0].segments[1:])], calls, [], About("custom", ())
        )
        return score(USES_PAUSES, [(dataset, True)], TransformerSettings())

    assert scores(lambda i: (5 * i, 5 * i + 1)) == scores(lambda i: ())
