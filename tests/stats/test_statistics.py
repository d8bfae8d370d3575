from pathlib import Path

import numpy as np
import pytest
from scipy import stats

pytestmark = pytest.mark.slow

NOISE = np.random.default_rng(0).normal(0, 0.2, (12, 10))


@pytest.fixture
def authors(cli, shared):
    """Compares Duran et al.'s own runs on validation accuracy."""

    def run(files, by, models, *flags):
        paths = (shared / "reference/duran-runs" / f"{name}.csv" for name in files.split())
        where = "--where", f"model_name={models}"
        [result] = cli(
            "study", "compare", *paths, "--by", by, "--metric", "val_acc", *where, *flags, "--json"
        ).records
        return result

    return run


def test_lower_against_mixed_case_for_the_gru(authors):
    [pair] = authors("swda-to_lower", "to_lower", "gru", "--wilcoxon", "approximate")["pairs"]
    assert pair["second"] == "True" and not pair["holds"]
    assert pair["p"] == pytest.approx(0.959, abs=5e-4)
    assert pair["bayes"]["second"] == pytest.approx(0.447, abs=0.01)


@pytest.mark.parametrize(
    ("models", "corrected", "exact", "chance", "holds"),
    [("bi gru,gru", "0.760", "0.770", 0.635, False), ("cnn attn,cnn", "0.0059", "0.0020", 1, True)],
)
def test_a_variant_against_its_base(authors, models, corrected, exact, chance, holds):
    files = "maptask-model_variants maptask-input_seq_final"
    for flags, wanted in (((), exact), (("--wilcoxon", "corrected"), corrected)):
        [pair] = authors(files, "model_name", models, *flags)["pairs"]
        assert f"{pair['p']:.{len(wanted) - 2}f}" == wanted
        assert pair["bayes"]["first"] == pytest.approx(chance, abs=0.01)
        assert pair["holds"] == holds


def test_lstms_of_one_two_and_three_layers(authors):
    models = "lstm,deep lstm 2lyr,deep lstm 3lyr"
    result = authors("maptask-input_seq_final maptask-model_variants", "model_name", models)
    assert result["pairs"][0]["p"] == pytest.approx(0.1365, abs=5e-5)
    assert result["pairs"][0]["bayes"]["first"] == pytest.approx(0.009, abs=0.003)
    assert not result["pairs"][0]["holds"]

    result = authors("swda-input_seq_final swda-model_variants", "model_name", models)
    assert result["anova"][0]["f"] == pytest.approx(14.3976, abs=5e-5)
    assert result["anova"][0]["p"] < 0.001
    assert [round(pair["p"], 4) for pair in result["pairs"][:2]] == [0.0002, 0.0001]
    assert result["conclusion"].startswith("The difference holds")


def test_textcnn_with_and_without_punctuation(authors):
    groups = authors("swda-use_punct", "use_punct", "text cnn")["groups"]
    found = {g["setting"]["use_punct"]: f"{g['mean']:.2f} ± {g['sd']:.2f}" for g in groups}
    assert found == {"True": "75.61 ± 0.25", "False": "74.64 ± 0.16"}


def save(levels, runs=10, name="score"):
    """`levels` gives each setting's true mean."""
    rows = [
        f"{setting},{seed},{mean + NOISE[i, seed]}\n"
        for i, (setting, mean) in enumerate(levels.items())
        for seed in range(runs)
    ]
    header = "a,b" if "," in next(iter(levels)) else "a"
    Path("runs.csv").write_text(f"{header},seed,{name}\n" + "".join(rows))


@pytest.fixture
def compare(cli):
    return lambda *flags, metric="score": cli(
        "study", "compare", "runs.csv", "--by", "a", "--metric", metric, *flags
    )


def test_the_last_sentence_says_whether_a_difference_holds(compare):
    def verdict(*flags, **options):
        return compare(*flags, **options).out.splitlines()[-1]

    save({"x": 70, "y": 71})
    assert verdict().startswith("The difference holds: a y is better than x by")
    assert verdict("--rope", 5).startswith("The difference does not hold")
    save({"x": 70, "y": 71}, name="test_der")
    assert verdict(metric="test_der").startswith("The difference holds: a x is better")
    save({"x": 70, "y": 70})
    assert verdict().startswith("The difference does not hold")
    save({"x": 70, "y": 71}, runs=5)
    assert verdict().endswith("none could: add seeds.")


def test_effect_size_and_power_agree_with_a_simulation(compare):
    save({"x": 70, "y": 70.2})
    [pair] = compare("--json").records[0]["pairs"]
    test = stats.ttest_rel(NOISE[0], NOISE[1] + 0.2)
    assert pair["cohens_dz"] == pytest.approx(test.statistic / 10**0.5)
    assert pair["interval"] == pytest.approx(list(test.confidence_interval()))
    draws = np.random.default_rng(1).normal(pair["cohens_dz"], 1, (20_000, 10))
    found = (stats.ttest_1samp(draws, 0, axis=1).pvalue < 0.05).mean()
    assert pair["power"] == pytest.approx(found, abs=0.015)


def test_sphericity_agrees_with_the_textbook_formulas(compare):
    save({"x": 70, "y": 70, "z": 70.1})
    [effect] = compare("--json").records[0]["anova"]
    centre = np.eye(3) - 1 / 3
    roots = np.linalg.eigvalsh(centre @ np.cov(NOISE[:3]) @ centre)[1:]
    epsilon, w = roots.sum() ** 2 / (2 * roots @ roots), roots.prod() / roots.mean() ** 2
    assert (effect["epsilon"], effect["mauchly_w"]) == pytest.approx((epsilon, w))
    assert effect["mauchly_p"] == pytest.approx(w**4)  # exact for three levels and ten runs
    assert effect["p_corrected"] == pytest.approx(
        stats.f.sf(effect["f"], 2 * epsilon, 18 * epsilon)
    )


def test_the_point_past_which_more_does_not_help(compare):
    save({"1000": 72, "50": 70, "100": 71, "400": 72, "200": 72})
    [result] = compare("--json").records
    assert result["plateau"] == {"a": "200"}
    assert result["conclusion"].endswith("Raising a past 200 brings no gain that holds.")
    save({"1": 70, "2": 71, "3": 72})
    assert compare("--json").records[0]["plateau"] == {"a": None}


def test_a_plateau_that_rests_on_too_few_runs_says_so(compare):
    rows = {3: (44, 50, 56), 15: (68, 68.5, 68.5), 50: (73, 74, 73)}
    text = "".join(f"{a},{score}\n" for a, scores in rows.items() for score in scores)
    Path("runs.csv").write_text(f"a,score\n{text}")
    assert compare().out.endswith("no gain that holds, but 50 leads it by 5: add seeds to tell.\n")


def test_two_ways_with_an_interaction(compare):
    save({"x,p": 70, "x,q": 71, "y,p": 73, "y,q": 72})
    [result] = compare("--by", "b", "--json").records
    found = {row["effect"]: row["p_corrected"] < 0.001 for row in result["anova"]}
    assert found == {"a": True, "b": False, "a by b": True}
    assert result["pairs"][0]["test"] == "ANOVA" and result["pairs"][0]["holds"]
    assert "The effect of a depends on b" in result["conclusion"]


@pytest.mark.parametrize(("levels", "ending"), [("xy", "The difference does not"), ("xyz", "Not")])
def test_runs_that_do_not_vary(compare, levels, ending):
    Path("runs.csv").write_text("a,score\n" + "".join(f"{a},70\n" for a in levels) * 6)
    [result] = compare("--json").records
    assert not result["holds"] and compare().out.splitlines()[-1].startswith(ending)


def test_shuffled_rows_and_a_european_spreadsheet_give_the_same(compare):
    save({"x": 70, "y": 70.1})
    wanted, (header, *rows) = compare().out, Path("runs.csv").read_text().splitlines()
    text = (
        "\r\n".join(["sep=;", header, *rows[:10], "", *rows[:9:-1]])
        .replace(",", ";")
        .replace(".", ",")
    )
    Path("runs.csv").write_text(text, "utf-16")
    assert compare().out == wanted


@pytest.mark.parametrize(
    ("content", "flags", "phrase"),
    [
        ("a,score\nx,1\nx,2\nx,3\ny,1\ny,2\n", "", "unpaired: a 'x' has 3, and a 'y' has 2"),
        ("a,Seed,score\nx,1,1\nx,2,2\ny,1,1\ny,3,1\n", "", "none with Seed 2"),
        ("a,seed,score\nx,1,1\nx,2,2\ny,1,1\ny,2,\n", "", "line 5: this run has no score"),
        ("a,seed,score\nx,1,1\nx,1,2\ny,1,1\n", "", "line 3: a second run"),
        ("a,score\nx,1\nx,2\ny,1\ny,2\n", "", "too few runs"),
        ("a,score\nx,1\nx,2\n", "", "nothing to compare"),
        ("a,score\nx,1\ny,high\n", "", "line 3: score is 'high'"),
        ("a,scores\nx,1\ny,2\n", "", "no column 'score'. It has a, scores"),
        ("a,score\nx,1,5\n", "", "line 2 has 3 cells"),
        ("a,score\n", "", "no runs"),
        ("a,score\nx,1\n", "--where a=z", "no run has a 'z'"),
    ],
)
def test_runs_that_cannot_be_compared(compare, content, flags, phrase):
    Path("runs.csv").write_text(content)
    compare(*flags.split()).assert_refused(phrase)
