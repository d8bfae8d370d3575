import csv
import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from processes import start, until, without_extras
from toy import write_base, write_data

from dialact.batch import tasks
from dialact.study.recipe import read_recipe, shipped
from dialact.training.run import fit_job

BASE = 'data = "data"\narchitecture = "cnn"\nepochs = 1\nunits = 8\ndimension = 8\nseeds = 3\n'
ANALYSED = [f"zelasko-table-{number}" for number in (4, 5, 6, 7)]
COMMAND = "study", "run", "recipe.toml", "-o", "out"


@pytest.fixture
def study(cli):
    write_data(Path("data"), test=3)

    def run(recipe, *flags, base=BASE):
        Path("recipe.toml").write_text(base + recipe)
        return cli(*COMMAND, *flags)

    return run


@pytest.fixture
def here(monkeypatch):
    """Runs happen in this process, which saves starting workers. Lists those that were made."""
    made = []

    def in_turn(work, runs, workers):
        for run in runs:
            made.append(run)
            yield run, work(replace(run, threads=1))

    monkeypatch.setattr(tasks, "in_processes", in_turn)
    return made


def rows(folder="out"):
    with Path(folder, "runs.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_study_crosses_reports_and_compares(cli, study, here):
    recipe = 'learning_rate = [1e-8, 0.05]\ntags = ["ask"]\n'
    recipe += '[model]\n"<b>$\\\\x$" = {length = 9}\n"=gru" = {architecture = "gru"}\n'
    result = study(recipe, "--set", "compare=learning_rate", "--set", "seeds=6")
    assert result.status == 0 and "[24/24]" in result.err
    assert list(rows()[0])[:3] == ["learning_rate", "model", "seed"]
    assert {row["model"] for row in rows()} == {"<b>$\\x$", "'=gru"}
    assert not Path("out/work").exists()

    gist = cli("study", "report", "out").out
    assert gist.count("The difference holds: learning_rate 0.05 is better than 1e-08") == 2
    report = Path("out/report/report.md").read_text("utf-8")
    assert "<b>" not in report and "| ask |" in report and "Wilcoxon p" in report
    assert "(plot-1.png)" in report and Path("out/report/plot-1.png").stat().st_size > 5000
    assert len(Path("out/report/summary.csv").read_text().splitlines()) == 5
    flags = "--by", "learning_rate", "--by", "model", "--metric", "test_accuracy"
    assert "The difference holds" in cli("study", "compare", "out/runs.csv", *flags).out
    cli("study", "report", "out", "--metric", "f").assert_refused("test_accuracy")


def test_grids_that_change_one_setting_each_are_named_by_all_that_differ(cli, study, here):
    study("[[grid]]\n[[grid]]\ncased = true\n[[grid]]\nlength = 5")
    assert [row["case"] for row in rows()[:3]] == [
        "cased false; length 40",
        "cased true; length 40",
        "cased false; length 5",
    ]
    assert "# By case" in cli("study", "report", "out").out


def test_a_table_of_sentences_is_a_corpus_without_test_data(cli, study, here):
    Path("own.csv").write_text("text,act\n" + "I like tea.,tell\nDo you?,ask\n" * 20)
    assert study("length = [5, 7]", "--data", "own.csv", "--column", "speaker=").status == 0
    assert "4 validation segments, and no test data" in cli("study", "report", "out").out


def test_a_grown_recipe_repeats_nothing_and_a_narrowed_one_loses_nothing(study, here):
    study("length = 5")
    first = rows()
    assert study("length = [5, 7]").status == 0 and len(here) == 6
    assert [row["run"] for row in rows() if row["length"] == "5"] == [row["run"] for row in first]
    assert "3 stored runs have other settings" in study("length = 7").err and len(rows()) == 3
    study("length = 5")
    assert rows() == first and len(here) == 6
    Path("data/test.jsonl").write_text(Path("data/test.jsonl").read_text().replace("tea", "jazz"))
    study("length = 5")
    assert len(here) == 9


def test_a_failed_run_is_recorded_and_tried_again(cli, study, here, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "dialact.study.work.fit_job",
            lambda job, path: 1 / 0 if job.settings.seed == 2 else fit_job(job, path),
        )
        study("length = [5, 7]").assert_refused("2 of 6 runs failed")
    assert [row["error"][:17] for row in rows()] == ["", "", *["ZeroDivisionError"] * 2, "", ""]
    assert "Not tested: too few runs" in cli("study", "report", "out").out
    assert study("length = [5, 7]").status == 0 and len(here) == 8


def test_killed_workers_and_a_killed_study(study, here):
    def workers(parent):
        return [p for p in parent.children() if "spawn_main" in " ".join(p.cmdline())]

    def finished():
        lines = (
            Path("out/runs.jsonl").read_text().splitlines() if Path("out/runs.csv").exists() else []
        )
        return [line for line in lines if not json.loads(line)["error"]]

    Path("recipe.toml").write_text(BASE.replace("epochs = 1", "epochs = 8") + "length = [5, 7, 9]")
    with start(*COMMAND, "--workers", 2, stderr=subprocess.DEVNULL) as process:
        parent = psutil.Process(process.pid)
        until(lambda: workers(parent))[0].kill()
        until(lambda: len(finished()) >= 2 and any("died" in row["error"] for row in rows()))
        orphans = workers(parent)
        process.kill()
    before = finished()
    until(lambda: not any(p.is_running() and p.status() != "zombie" for p in orphans))
    result = study(Path("recipe.toml").read_text(), base="")
    assert result.status == 0 and result.err.count("/9]") == 9 - len(before) > 0
    assert set(before) < set(finished()) and len({row["run"] for row in rows()}) == 9


def test_a_search_goes_on_and_ranks_by_validation(cli, study, here):
    search = "[search]\nlearning_rate = {low = 1e-6, high = 0.1, log = true}\nlength = [5, 9]\n"
    assert study(search + "trials = 4", "--set", "seeds=1").status == 0
    assert study(search + "trials = 12", "--set", "seeds=1").status == 0 and len(here) == 12
    assert len({row["learning_rate"] for row in rows()}) == 12
    best = max(rows(), key=lambda row: float(row["val_accuracy"]))
    lines = cli("study", "report", "out").out.splitlines()
    top = lines[[line.split()[:1] for line in lines].index(["trial"]) + 1]
    assert top.split()[0] == best["trial"] and "test_accuracy" not in "".join(lines)


def test_a_joint_model_in_a_study_keeps_its_predictions_and_model(cli, study, here):
    write_base(Path("base"))
    recipe = 'data = "data"\nbase = "base"\nwindow = 32\nepochs = 1\nseeds = 1'
    assert study(recipe, "--keep", "predictions", "--keep", "models", base="").status == 0
    [row] = rows()
    scored = cli("evaluate", "data/test.jsonl", f"out/predictions/{row['run']}.jsonl", "--json")
    assert scored.records[0]["der"] == pytest.approx(float(row["test_der"]), abs=1e-3)
    assert cli("tag", "data/test.jsonl", "--model", f"out/models/{row['run']}").status == 0


@pytest.mark.parametrize("name", [n for n in shipped() if "figure" not in n])
def test_a_shipped_recipe_runs_quickly_on_ones_own_corpus(cli, study, here, name):
    flags = ["--set", "epochs=1", "--set", "seeds=1"]
    if name == "duran-table-7":
        Path("vectors.txt").write_text("tea" + " 1" * 300)
        flags += ["--set", 'vectors=["random", "vectors.txt"]']
    if name == "duran-table-10":
        flags += ["--set", f"base={write_base(Path('base'))}", "--set", "length=20"]
    if name.startswith("zelasko"):
        write_base(Path("base"))
        flags += ["--set", "window=32", "--set", "base=base"]
        flags += ["--set", 'model=["longformer"]'] * (name == "zelasko-table-1")
    result = cli("study", "run", name, "--quick", "--data", "data", "-o", "out", *flags)
    assert result.status == 0, result.err
    assert "runs are finished" in cli("study", "report", "out").out
    assert Path("out/report/analysis/aligned.md").exists() == (name in ANALYSED)


def test_the_shipped_recipes_have_the_papers_designs():
    def design(name):
        recipe = read_recipe(name, False, {}, False)
        return len(recipe.cases), list(recipe.cases[0].varied), recipe.compare

    assert design("duran-table-2") == (18, ["architecture", "text"], ["text"])
    assert design("duran-figure-2") == (192, ["data", "architecture", "vocabulary"], ["vocabulary"])
    assert design("duran-table-7")[::2] == (300, ["vectors", "dimension"])
    assert design("duran-table-8") == (12, ["data", "family", "depth"], ["depth"])
    assert design("duran-table-9") == (36, ["data", "architecture"], ["architecture"])


@pytest.mark.parametrize(
    ("recipe", "phrase"),
    [
        ("lenght = [5, 7]", "Did you mean 'length'?"),
        ("length = [5, 0]", "length is 0"),
        ("length = [5, 5]", "twice"),
        ("length = []", "no values"),
        ("seed = 4", "takes seeds, not seed"),
        ('length = [5, 7]\ncompare = "lenght"', "compare must name"),
        ('vectors = ["random", "damaged.txt"]', "line 2 has 1 numbers"),
        ("[model]\na = 1", "model.a is 1"),
        ("[model]\na = {}\nb = {}", "the same settings"),
        ("[[grid]]\ndata = 'gone'", "no such corpus"),
        ("[search]\nlength = [5, 7]", "one seed"),
        ("[serach]\ntrials = 3", "Did you mean 'search'?"),
        ("length = ", "not valid TOML"),
    ],
)
def test_mistakes_are_refused_before_any_run(study, here, recipe, phrase):
    Path("damaged.txt").write_text("tea" + " 1" * 8 + "\njazz 1\n")
    study(recipe).assert_refused(phrase)
    assert not here and not Path("out/runs.csv").exists()


def test_other_folders_are_left_alone(cli, study):
    study("", "-o", "data").assert_refused("is not a study")
    cli("study", "report", "data").assert_refused("has no study.json")
    assert '".[study]"' in without_extras("study", "report", "data")


def test_version_1_of_a_study_opens(cli, tiny_model):
    shutil.copytree(tiny_model.with_name("study-v1"), "out")
    assert "6 of 6 runs are finished" in cli("study", "report", "out").out
    with Path("out/runs.jsonl").open("a") as file:
        file.write("{")
    cli("study", "report", "out").assert_refused("line 7 is damaged")
