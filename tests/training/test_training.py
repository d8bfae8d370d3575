import filecmp
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from toy import RECIPE, TALK, write_base, write_data

import dialact
from dialact.training import export
from dialact.training.architectures import read_toml, resolve
from dialact.training.data import load_groups
from dialact.training.joint import fused
from dialact.training.joint.job import JointJob
from dialact.training.optimisers import schedule
from dialact.training.settings import TransformerSettings as Settings

SEGMENTS = ["I like tea.", "Do you like jazz?", "uh-huh", "i like rain", "do you like maps"]
COMMAND = ["train", "data", "--base", "base", "--recipe", "recipe.toml"]


@pytest.fixture
def train(cli):
    write_base(Path("base"))
    write_data(Path("data"))

    def run(*arguments, recipe=""):
        Path("recipe.toml").write_text(RECIPE + recipe)
        return cli(*COMMAND, *arguments)

    return run


def tagged(cli, *flags):
    records = cli("tag", "--model", "model", "--format", "jsonl", *flags, stdin=TALK).records
    return [(record["text"], record["act"]) for record in records]


# BERT and RoBERTa take the fused export, ELECTRA the traced one.
@pytest.mark.parametrize("family", ["bert", "roberta", "electra"])
def test_a_model_learns_and_tags_from_its_folder(cli, train, family):
    write_base(Path("base"), family)
    result = train("-o", "model")
    assert result.status == 0, result.err
    assert result.err.count("validation DSER / DER") == 4
    assert tagged(cli) == list(zip(SEGMENTS, ["tell", "ask", "nod", "tell", "ask"], strict=True))
    files = {path.name: path.read_bytes() for path in Path("model").iterdir()}
    assert sorted(files) == ["README.md", "manifest.json", "model.onnx", "tokenizer.json"]
    assert not any(sys.prefix.encode() in content for content in files.values())
    assert not list(Path().glob("*.safetensors"))


def test_training_calibrates_given_segments_apart_from_found_ones(train, monkeypatch):
    def confidences(tagger, **options):
        return [s.confidence for s in tagger.tag(talk, **options)]

    monkeypatch.setattr(JointJob, "calibrate", lambda job: {})  # so the graph stays too sure
    records = [json.loads(line) for line in Path("data/val.jsonl").read_text().splitlines()]
    for record in records[::5]:
        record["act"] = "nod" if record["act"] == "ask" else "ask"
    Path("data/val.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert train("-o", "model", recipe='select = "last"').status == 0
    tagger, turns = dialact.load("model"), [("A", "I like tea."), ("B", "Do you like jazz?")]
    talk = dialact.Conversation.from_turns(turns)
    given = confidences(tagger, keep_segments=True)
    assert given == pytest.approx([0.8, 0.8], abs=0.1) and min(confidences(tagger)) > 0.95
    for keep_segments in (False, True):
        stream = tagger.stream(keep_segments=keep_segments)
        live = [
            s.confidence for s in (*stream.add(*turns[0]), *stream.add(*turns[1]), *stream.close())
        ]
        assert live == pytest.approx(confidences(tagger, keep_segments=keep_segments), abs=0.01)


def test_one_encoder_gets_a_head_for_each_folder(cli, train):
    write_data(Path("data/fine"), ("qy", "sd", "b"))
    write_data(Path("data/coarse"), ("Q", "S", "S"))
    write_data(Path("data/own"), conversations=8)
    about = {"tagset": "mine", "credit": "<b>Us</b>", "terms": "CC BY-NC 4.0"}
    Path("data/own/corpus.json").write_text(json.dumps(about))
    assert train("-o", "model", recipe='data = [["fine", "coarse"], ["own"]]').status == 0
    assert dialact.load("model").tagsets == ("swda", "mrda", "mine")
    for tagset, acts in (("swda", "sd qy b"), ("mrda", "S Q S"), ("mine", "tell ask nod")):
        assert [act for _, act in tagged(cli, "--tagset", tagset)][:3] == acts.split()
    card = Path("model/README.md").read_text("utf-8")
    assert "For non-commercial use only" in card and "<b>" not in card
    train("-o", "m", recipe='data = [["fine", "own"]]').assert_refused("different training")
    train("-o", "m", recipe='data = [["fine"], ["fine"]]').assert_refused("tag set of its own")


def test_a_killed_run_goes_on_to_the_same_model(train):
    torch.set_num_threads(1)  # as in the killed process; a study may have left more
    recipe = "checkpoint_seconds = 0"
    assert train("-o", "whole", "--epochs", 2, recipe=recipe).status == 0
    command = [sys.executable, "-m", "dialact", *COMMAND, "-o", "model", "--epochs", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not Path("model.checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not Path("model").exists()

    train("-o", "model", "--epochs", 2, "--seed", 1).assert_refused("other seed")
    assert "Resuming" in train("-o", "model", "--epochs", 2).err
    assert filecmp.cmp("model/model.onnx", "whole/model.onnx", shallow=False)


def test_the_seed_matters_and_a_kept_checkpoint_exports_again(train):
    def graph(*arguments, recipe=""):
        result = train("-o", "model", "--epochs", 1, *arguments, recipe=recipe)
        return Path("model/model.onnx").read_bytes(), "Epoch 1" in result.err

    first, trained = graph("--checkpoint", "kept")
    assert trained and graph("--seed", 7)[0] != first
    exact, trained = graph("--checkpoint", "kept", recipe="quantise = false")
    assert not trained and len(exact) > len(first)


def test_the_best_epoch_is_kept_unless_the_last_is_asked_for(train, monkeypatch):
    errors = iter([10, 20] * 2)
    monkeypatch.setattr(JointJob, "validate", lambda _: {"a": {"der": next(errors), "dser": 0}})
    for recipe, kept in (("", "1 of 2 validated best"), ('select = "last"', "2 of 2 was kept")):
        assert train("-o", "model", "--epochs", 2, recipe=recipe).status == 0
        assert f"Epoch {kept}" in Path("model/README.md").read_text("utf-8")


def test_an_export_that_disagrees_with_torch_is_not_saved(train, monkeypatch):
    def spoiled(model, *arguments):
        model.head.bias.data += 1
        return fused.fused_graph(model, *arguments)

    monkeypatch.setattr(export, "fused_graph", spoiled)
    train("-o", "model", "--epochs", 1).assert_refused("differ from torch's")
    assert not Path("model").exists() and Path("model.checkpoint.safetensors").exists()


def test_the_schedule_rises_falls_and_ends_at_zero():
    def rates(**settings):
        return [schedule(done, Settings(warm_up=0.2, **settings)) for done in (0.5, 1, 3, 3.5, 4)]

    assert rates(epochs=5) == pytest.approx([0.5, 1, 0.5, 0.375, 0.25])
    assert rates(epochs=4, decay_epochs=5) == pytest.approx([0.5, 1, 0.5, 0.25, 0])


def test_the_plateau_schedule_halves_at_each_validation_that_is_no_better():
    assert schedule(3.5, Settings(schedule="plateau"), [30, 28, 29, 27, 27]) == 0.25


def test_padding_does_not_change_the_loss(train):
    settings = Settings(base="base", window=32)
    job = JointJob(load_groups([Path("data")], ()), settings, torch.device("cpu"))
    job.model.eval()
    examples = sorted((e for batch in job.batches(0) for e in batch), key=lambda e: len(e.chains))
    short, long = examples[0], examples[-1]
    apart = job.loss([short]) + job.loss([long])
    assert job.loss([short, long]).item() == pytest.approx(apart.item(), rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "recipe", "phrase"),
    [
        (["--base", "data"], "", "cannot load the base model 'data'"),
        (["--epochs", "0"], "", "epochs is 0"),
        (["-o", "data"], "", "not just a model"),
        (["--checkpoint", "model/state"], "", "inside the model folder"),
        (["--checkpoint", "recipe.toml"], "", "not a usable checkpoint"),
        (["--recipe", "gone.toml"], "", "gone.toml"),
        ([], "epoch = 3", "unknown setting 'epoch'"),
        ([], 'lower = "yes"', "lower is 'yes'"),
        ([], "lower =", "not valid TOML"),
        ([], 'data = ["swda"]', "as in data = [["),
        ([], 'data = [["gone"]]', "train.jsonl and val.jsonl"),
    ],
)
def test_mistakes_are_refused_before_training(train, arguments, recipe, phrase):
    result = train("-o", "model", *arguments, recipe=recipe)
    result.assert_refused(phrase)
    assert "Epoch" not in result.err and not Path("model").exists()


def test_a_window_longer_than_the_bases_positions_is_refused(cli, train):
    cli("train", "data", "--base", "base", "-o", "model").assert_refused("40 positions")


def test_a_conversation_in_two_splits_is_refused(train):
    shutil.copy("data/train.jsonl", "data/val.jsonl")
    train("-o", "model").assert_refused("also in train.jsonl")


@pytest.mark.parametrize("name", ["swda", "general", "multilingual"])
def test_a_bundled_model_is_its_committed_recipes(example, name):
    root = example.parents[1]
    manifest = json.loads((root / f"src/dialact/models/{name}/manifest.json").read_text())
    recipe = read_toml(root / f"recipes/{name}/student.toml")
    assert resolve(manifest["training"]["settings"]) == resolve(recipe)


def test_labelled_files_in_other_formats_train_with_some_held_out(cli, train, tiny_model):
    for name in ("train0", "train1", "train2", "train3"):
        rows = [r for r in Path("data/train.jsonl").read_text().splitlines() if f'"{name}"' in r]
        cli("tag", "--model", tiny_model, "-o", f"{name}.eaf", stdin="\n".join(rows))
    Path("recipe.toml").write_text(RECIPE)
    result = cli("train", *sorted(Path().glob("*.eaf")), *COMMAND[2:], "-o", "model", "--epochs", 8)
    assert "3 acts, 108 training segments" in result.err
    assert [act for _, act in tagged(cli)][:3] == ["tell", "ask", "nod"]
