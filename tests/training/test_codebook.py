"""Training on from a dialact model, the checks of a user's data, and calibration."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from runtime.test_predict import predictor
from strategies import conversation
from toy import RECIPE, THINGS, write_base, write_data

import dialact
from dialact import Conversation
from dialact.bundle.bundled import bundled_folder
from dialact.runtime.session import Session
from dialact.training.architectures import for_own_data
from dialact.training.data import load_groups
from dialact.training.joint.calibrate import temperature
from dialact.training.joint.fused import fused_graph
from dialact.training.joint.unfused import unfuse

STORED = Path(__file__).parents[1] / "stored"
KINDS = {"Ask": "Do you like {}?", "Tell": "I really like {}.", "Thank": "Thank you for the {}."}
UNCUT = [("A", "I really like soup. Do you like bread? Thank you for the help.")]


def write_rows(name, rows, header="conversation,speaker,text,act"):
    Path(name).write_text("".join(f"{line}\n" for line in (header, *map(",".join, rows))))
    return Path(name)


def examples(number=45):
    chance = random.Random(0)
    acts = chance.choices(list(KINDS), k=number)
    return [(KINDS[act].format(chance.choice(THINGS)), act) for act in acts]


@pytest.mark.parametrize(
    "folder", [bundled_folder("swda"), STORED / "model-v1", STORED / "model-v6"]
)
def test_a_graph_read_back_into_torch_gives_its_scores(folder):
    graph = (folder / "model.onnx").read_bytes()
    ids, features = np.random.default_rng(0).integers(4, 16, (2, 2, 20), np.int32)
    wanted = Session(graph)(ids=ids, features=features)
    with torch.no_grad():
        found = unfuse(graph, on_cpu=True).eval()(*map(torch.from_numpy, (ids, features))).numpy()
    assert np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)


@pytest.mark.parametrize("rows_a_conversation", [1, 4])
def test_rows_that_are_single_segments_give_a_model_that_still_cuts(
    cli, monkeypatch, rows_a_conversation
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", "empty")
    rows = ((f"c{i // rows_a_conversation}", "AB"[i % 2], *row) for i, row in enumerate(examples()))
    result = cli("train", write_rows("mine.csv", rows), "-o", "model", "--epochs", 1)
    assert result.status == 0, result.err
    assert all(word in result.out for word in ("Accuracy", "Majority baseline", "Kappa", "Recall"))
    assert "non-commercial" not in result.err and "cuts are kept" in result.err
    assert "PriMock57" in Path("model/README.md").read_text("utf-8")
    tagged = dialact.load("model").tag(Conversation.from_turns(UNCUT))
    assert [s.act for s in tagged] == ["Tell", "Ask", "Thank"]


def test_rounding_again_keeps_changes_that_are_smaller_than_a_step():
    def scores():
        with torch.no_grad():
            return model(*map(torch.from_numpy, batch))

    model = unfuse((bundled_folder("swda") / "model.onnx").read_bytes(), on_cpu=True).eval()
    batch = tuple(np.random.default_rng(0).integers(4, 16, (2, 1, 40), np.int32))
    before = scores()
    model(*map(torch.from_numpy, batch))[..., 0].mean().backward()
    for layer in model.encoder.encoder.layer:
        for part in (layer.attention.self.value, layer.attention.output.dense):
            part.weight.data += 2e-4 * part.weight.grad.sign()
    graph = fused_graph(model, 128, [batch]).SerializeToString()
    exported = torch.from_numpy(Session(graph)(ids=batch[0], features=batch[1]))
    wanted, found = ((side - before)[..., 0].mean().item() for side in (scores(), exported))
    assert found == pytest.approx(wanted, rel=0.2)


def test_one_huge_weight_does_not_round_its_column_away():
    model = unfuse((STORED / "model-v6" / "model.onnx").read_bytes(), on_cpu=True).eval()
    weight = model.encoder.encoder.layer[0].output.dense.weight.data
    weight[0, 0] = 200 * weight.std()
    batch = tuple(np.random.default_rng(0).integers(4, 16, (2, 1, 20), np.int32))
    again = unfuse(fused_graph(model, 32, [batch]).SerializeToString(), on_cpu=True)
    lost = again.encoder.encoder.layer[0].output.dense.weight.data[0, 1:] - weight[0, 1:]
    assert lost.norm() < 0.05 * weight[0, 1:].norm()


def test_a_short_list_without_speakers_trains_once_its_column_is_named(cli):
    rows = write_rows("mine.csv", examples(10), "text,label")
    flags = "--column", "speaker=", "-o", "model", "--epochs", 1
    cli("train", rows, *flags).assert_refused("--column act=NAME")
    result = cli("train", rows, "--column", "act=label", *flags)
    assert result.status == 0 and "scores are rough" in result.err


def test_a_fresh_base_warns_when_no_turn_is_cut(cli):
    rows = write_rows("mine.csv", (("c", "AB"[i % 2], *row) for i, row in enumerate(examples())))
    flags = "--base", write_base(Path("base")), "--set", "window=32", "--epochs", 1
    assert "cannot learn where to cut" in cli("train", rows, *flags, "-o", "model").err


def test_a_model_folder_as_base_keeps_known_tags_and_learns_new_ones(cli):
    def scores(folder):
        return json.loads(Path(folder, "manifest.json").read_text())["scores"][0]

    write_base(Path("base"))
    write_data(Path("data"))
    write_data(Path("other"), ("x", "y", "y"))
    Path("recipe.toml").write_text(RECIPE)
    assert cli("train", "data", "--base", "base", "--recipe", "recipe.toml", "-o", "a").status == 0
    on = "--base", "a", "--epochs", 1, "--set", "window=32", "--set", "altered=0.5"
    cli("train", "data", *on[:4], "--set", "window=64", "-o", "b").assert_refused("32 positions")
    write_data(Path("swapped"), ("tell", "nod", "ask"))
    for data in ("data", "swapped", "other"):
        result = cli("train", data, *on, "--set", "freeze=all", "-o", "b")
        assert "non-commercial" not in result.err and "cuts are kept" not in result.err
        assert (scores("b")["accuracy"], scores("b")["kappa"]) == (100, 1)
        assert scores("b")["dser"] < 10
    told = [s.act == "y" for c in dialact.read_all("other/val.jsonl") for s in c]
    assert scores("b")["majority"] == pytest.approx(100 * np.mean(told), abs=0.01)


@pytest.mark.parametrize("model", ["model-v2-sentence", "model-v2-turn"])
def test_other_kinds_of_model_are_refused_as_a_base(cli, model):
    write_data(Path("data"))
    cli("train", "data", "--base", STORED / model, "-o", "m").assert_refused("cannot be adapted")


def test_settings_that_the_bundled_model_cannot_take_start_from_a_hub_encoder():
    assert for_own_data({"epochs": 2, "lower": 0}) == "adapted"
    for given in ({"window": 256}, {"defaults": "paper"}, {"base": "some/encoder"}):
        assert for_own_data(given) == "transformer"


def test_rare_tags_are_named(cli, caplog):
    rows = [("c", "A", *row) for row in [("Hm?", "ask"), ("Bye.", "Leave"), *examples()]]
    load_groups([write_rows("mine.csv", rows)], ())
    assert "under 5 training segments: 'Leave' (1)." in caplog.text


def test_a_folder_without_validation_data_has_some_held_out(cli, caplog):
    (write_data(Path("data"), test=2) / "val.jsonl").unlink()
    [[dataset]] = load_groups([Path("data")], ())
    assert [len(split) for split in (dataset.train, dataset.val, dataset.test)] == [10, 2, 2]
    assert not caplog.text


def test_a_conversation_shared_between_splits_in_part_or_by_another_name_is_named(cli, caplog):
    write_data(Path("data"))
    lines = Path("data/train.jsonl").read_text().splitlines(keepends=True)
    Path("data/val.jsonl").write_text("".join(lines[:30]).replace("train0", "copy"))
    Path("data/test.jsonl").write_text(lines[30].replace('"text": "', '"text": "So '))
    load_groups([Path("data")], ())
    assert "left out 1 training conversations" in caplog.text
    assert "id 'train1' is also in train.jsonl" in caplog.text


def test_a_list_sorted_by_tag_is_read_row_by_row(cli, caplog):
    rows = (("A", *row) for row in sorted(examples(), key=lambda row: row[1]))
    [[dataset]] = load_groups([write_rows("mine.csv", rows, "speaker,text,act")], ())
    assert "sorted by tag" in caplog.text
    assert {c[0].act for c in dataset.val} == set(KINDS) and {len(c) for c in dataset.train} == {1}


@pytest.mark.parametrize("given", [False, True])
def test_the_temperature_brings_confidence_to_the_share_that_is_right(given):
    talk = conversation(*["A q asked"] * 4, "A s asked")
    value = temperature(predictor(), [replace(talk, segments=talk.segments * 400)], given)
    assert 1 / (1 + np.exp(-4 / value)) == pytest.approx(0.8, abs=0.02)
    assert temperature(predictor(), [conversation("A s asked")], given) < 1.3
