import json
from pathlib import Path

import pytest
from hypothesis import given
from strategies import labelled

import dialact
from dialact import Conversation, Segment, Word
from dialact.metrics.analysis import error_rates, on_reference_words, outcomes
from dialact.metrics.counts import count
from dialact.metrics.scores import paired_bootstrap
from dialact.text.conditions import lower

REFERENCE = "A Well, I think - =%|A it is good. =sv|B Is it? =qy|A Yes. =ny|A Really. =sv"
MERGED = "A well i think it is good =sv|B is it =qy|A yes =b|A really =sv"
SPLIT = "A Well, =%|A I think - =%|A it is good. =sv|B Is it? =qy|A Yes. =ny|A Really. =sv"


def rows(text):
    for row in text.split("|"):
        words, act = row.split(" =")
        yield *words.split(" ", 1), act


def conversation(text):
    segments = (Segment(tuple(Word(w, s) for w in t.split()), a) for s, t, a in rows(text))
    return Conversation("c", tuple(segments))


def save(name, text, copies=10):
    records = (
        {"conversation": f"c{n}", "speaker": speaker, "text": words, "act": act}
        for n in range(copies)
        for speaker, words, act in rows(text)
    )
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def cells(out, first):
    return [line.split()[1:] for line in out.splitlines() if line.split()[:1] == [first]]


def test_two_systems_of_which_one_saw_lower_case_text(cli):
    for name, text in (("reference", REFERENCE), ("merged", MERGED), ("split", SPLIT)):
        save(f"{name}.jsonl", text)
    out = cli("study", "analyse", "reference.jsonl", "merged.jsonl", "split.jsonl", "-o", "out").out
    assert cells(out, "DER")[0][:3] == ["60.00", "20.00", "-40.00"]
    assert "The difference in DER holds: split is better." in out
    assert cells(out, "sv")[:2] == [["20", "50.0", "0.0", "-50.0"]] * 2
    assert cells(out, "merged") == [["60.00", "0.00", "40.00", "0.00"], [*"000", "10", "10", "40"]]
    assert cells(out, "split") == [["80.00", "20.00", "0.00", "0.00"], [*"00000", "60"]]
    assert "never recognised, with their counts: % (10), ny (10)." in out
    assert cells(out, "qy")[-1][3:7] == ["0", "0", "10", "(0.0)"]
    assert ["b", "10"] in cells(out, "ny")
    aligned = Path("out/aligned.md").read_text("utf-8")
    assert "| A | Yes. ⟨ny⟩ Really. ⟨sv⟩ | Yes. ⟨b⟩ Really. ⟨sv⟩ | = |" in aligned
    assert len(list(Path("out").glob("*.png"))) == 4


def test_one_system_and_one_that_does_not_match(cli):
    save("reference.jsonl", REFERENCE, 1)
    save("other.jsonl", REFERENCE.replace("good", "bad"), 1)
    assert "counts: none." in cli("study", "analyse", *["reference.jsonl"] * 2, "-o", "out").out
    cli("study", "analyse", "reference.jsonl", "other.jsonl", "-o", "o").assert_refused("'bad.'")


def test_words_that_lower_case_text_drops_join_a_neighbour():
    reference = conversation("A - So, =sd|B - =%|A yes - =ny|A no =nn")
    moved = on_reference_words(reference, lower(reference))
    assert [(s.text, s.act) for s in moved] == [
        ("- So,", "sd"),
        ("-", "(none)"),
        ("yes -", "ny"),
        ("no", "nn"),
    ]


@given(labelled())
def test_a_moved_prediction_has_the_references_words(reference):
    if lower(reference).words:
        assert on_reference_words(reference, lower(reference)).words == reference.words


def test_the_bootstrap_is_paired():
    reference, worse = conversation(REFERENCE), conversation(SPLIT)
    mixed = [count(reference, reference)] * 10 + [count(reference, worse)] * 10
    assert paired_bootstrap(mixed, mixed, 200, 0)["der"] == (0, 0, 1)
    low, high, p = paired_bootstrap(mixed, mixed[::-1], 200, 0)["der"]
    assert low < 0 < high and p > 0.5


def test_the_acts_rates_add_up_to_the_authors_scores(shared):

    sides = (dialact.read_all(shared / f"reference/swda-test{n}.jsonl") for n in ("", "-perturbed"))
    results = [o for pair in zip(*sides, strict=True) for o in outcomes(*pair, paper=False)]
    rates = error_rates(results).values()
    totals = [sum(row[0] * row[i] for row in rates) / 4500 for i in (1, 2)]
    assert totals == pytest.approx([9.0889, 27.2889], abs=1e-4)


def test_timing_goes_through_the_window_sizes(cli, example, tiny_model):
    out = cli("study", "timing", example, "--model", tiny_model, "-o", "out").out
    (_, small, more, *_), (_, large, fewer, *_) = (line.split() for line in out.splitlines()[-2:])
    assert (small, large) == ("16", "32") and int(more) > int(fewer)
    assert {path.name for path in Path("out").iterdir()} == {
        "timing.md",
        "window.png",
        "conversation.png",
    }
    flags = "--model", tiny_model, "--conversation", "x", "-o", "out"
    cli("study", "timing", example, *flags).assert_refused("no conversation 'x'")
