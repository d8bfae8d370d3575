import random
from pathlib import Path

import krippendorff
import pytest
from reviewing import write_records
from sklearn.metrics import cohen_kappa_score, f1_score

from dialact import Conversation, Segment, Word
from dialact.metrics.agreement import agreement


def coded(acts, sizes=None):
    pairs = zip(acts, sizes or [1] * len(acts), strict=True)
    return Conversation("c", tuple(Segment((Word("w", "A"),) * size, act) for act, size in pairs))


def two_coders(chance, size, tags="abcd"):
    first = chance.choices(tags, range(1, len(tags) + 1), k=size)
    return first, [act if chance.random() < 0.6 else chance.choice(tags + "z") for act in first]


@pytest.mark.parametrize(("seed", "size"), [(0, 7), (1, 40), (2, 700)])
def test_kappa_and_alpha_equal_those_of_other_libraries(cli, seed, size):
    sides = two_coders(random.Random(seed), size)
    for name, acts in zip("ab", sides, strict=True):
        write_records(f"{name}.jsonl", [("A", "Some words.", act) for act in acts])
    [result] = cli("agreement", "a.jsonl", "b.jsonl", "--json").records
    numbers = [list(map(ord, acts)) for acts in sides]
    alpha = krippendorff.alpha(numbers, level_of_measurement="nominal")
    assert result["kappa"] == pytest.approx(cohen_kappa_score(*sides), abs=1e-12)
    assert result["alpha"] == pytest.approx(alpha, abs=1e-12)
    low, high = result["intervals"]["kappa"]
    assert low < result["kappa"] < high
    [commonest, *_] = result["confusions"]
    assert commonest["count"] == sum(
        sorted(p) == commonest["acts"] for p in zip(*sides, strict=True)
    )
    assert f"{alpha:.3f}" in cli("agreement", "a.jsonl", "b.jsonl").out


def test_boundaries_and_words_equal_scikit_learns():
    chance, sides, cuts, words = random.Random(0), [], [], []
    for _ in range(2):
        stops = [*sorted(chance.sample(range(1, 90), 40)), 90]
        sizes = [stop - start for start, stop in zip([0, *stops], stops, strict=False)]
        sides.append(coded(chance.choices("ab", k=len(sizes)), sizes))
        cuts.append([at in stops for at in range(1, 90)])
        words.append([segment.act for segment in sides[-1] for _ in segment.words])
    result = agreement([tuple(sides)], resamples=0)
    assert result["boundary_kappa"] == pytest.approx(cohen_kappa_score(*cuts))
    assert result["boundary_f1"] == pytest.approx(f1_score(*cuts))
    assert result["word_kappa"] == pytest.approx(cohen_kappa_score(*words))


def test_intervals_resample_whole_conversations_where_there_are_enough():
    same, opposed = (coded("abab" * 5),) * 2, (coded("abab" * 5), coded("baba" * 5))
    result = agreement([same, opposed] * 5)
    low, high = result["intervals"]["observed"]
    assert result["resampled"] == "conversations" and low <= 0.3 and high >= 0.7


def test_only_what_both_checked_counts_and_what_is_undefined_is_null(cli):
    rows = [("A", "Yes.", "aa", None, True), ("B", "No.", "nn", None, True)]
    write_records("a/one.jsonl", rows)
    write_records("a/two.jsonl", rows)
    write_records("b/one.jsonl", [rows[0], ("B", "No.", "sd", 0.9, False)])
    result = cli("agreement", "a", "b", "--json")
    keys = "segments", "observed", "kappa", "boundary_f1"
    assert [result.records[0][key] for key in keys] == [1, 1, None, None]
    assert "such as 'two'" in result.err


def test_mistakes(cli):
    write_records("a.jsonl", [("A", "Yes.", "aa")])
    write_records("b.jsonl", [("A", "No.", "aa")])
    Path("c.txt").write_text("A: Yes.")
    cli("agreement", "a.jsonl", "b.jsonl").assert_refused("a.jsonl and b.jsonl", "word 1")
    cli("agreement", "a.jsonl", "c.txt").assert_refused("c.txt", 'no "act"')
    cli("agreement", "a.jsonl").assert_refused("not a review workspace")
