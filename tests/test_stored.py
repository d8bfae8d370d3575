"""What a release wrote must open in every later one. Never regenerate the files in stored/."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from reviewing import exported, read_records

import dialact
from dialact.bundle.credits import non_commercial
from dialact.bundle.manifest import read_manifest
from dialact.core.record import FIELDS


def within(found, stored):
    """Later releases add fields."""
    return [{key: record[key] for key in own} for record, own in zip(found, stored, strict=True)]


def test_version_1_of_the_model_folder_and_the_segment_record(cli, tiny_model):
    path = tiny_model.with_name("segments-v1.jsonl")
    stored = [json.loads(line) | {"act_group": None} for line in path.read_text().splitlines()]
    assert list(dialact.read(path).records()) == stored
    found = cli("tag", path, "--model", tiny_model, "--format", "jsonl").records
    assert within(found, stored) == [pytest.approx(record, abs=0.02) for record in stored]


def test_version_2_of_the_segment_record(tiny_model):
    path = tiny_model.with_name("segments-v2.jsonl")
    stored = [json.loads(line) for line in path.read_text().splitlines()]
    found = dialact.read(path)
    assert within(found.records(words=True), stored) == stored
    assert found[1].links == dialact.Links(responds_to=0)
    assert found[1].extra == {"condition": "quiet", "id": 3, "checked": False, "responds_to": 0}


def test_version_3_of_the_segment_record(tiny_model):
    path = tiny_model.with_name("segments-v3.jsonl")
    stored = [json.loads(line) for line in path.read_text().splitlines()]
    assert within((found := dialact.read(path)).records(), stored) == stored
    assert (found.tagset, found.model, found.rows_bind) == ("general", "general", True)
    assert [s.mid_message for s in found] == [True, False, False]
    assert [(w.start, w.start_estimated) for w in found[2].words] == [(4.0, False), (4.6, True)]
    assert found[1].links.response_index == 2 and found[0].extra["id"] == "m1"


def test_version_2_of_the_workspace(cli, tiny_model):
    """Its transcript was renamed, a segment of its sample cut, and a settled one reopened."""
    stored = tiny_model.with_name("workspace-v2")
    shutil.copytree(stored, "study")
    wanted, found = read_records(stored.with_suffix(".jsonl")), exported(cli, name="chat")
    assert within(found, wanted) == wanted
    assert "disagreements (1)" in cli("summary", "study").err


def test_a_workspace_whose_chinese_words_went_by_spaces(cli, tiny_model):
    stored = tiny_model.with_name("workspace-v1-unspaced")
    shutil.copytree(stored, "study")
    wanted = read_records(stored.with_suffix(".jsonl"))
    assert within(exported(cli, name="talk"), wanted) == wanted
    counts = csv.DictReader(cli("summary", "study").out.splitlines())
    assert sum(int(row["words"]) for row in counts if row["act"] == "fp") == 2


@pytest.mark.parametrize("kind", ["v2-sentence", "v2-memory", "v2-turn", "v3", "v4", "v5", "v6"])
def test_later_versions_of_the_model_folder(cli, tiny_model, kind):
    """v3's given_temperature was fitted to partly wrong labels, so that ignoring it shows.

    v5's last turn is cut where only its pauses say so.
    """
    model = tiny_model.with_name(f"model-{kind}")
    path = model.with_suffix(".jsonl")
    flags = ["--keep-segments"] * (kind in ("v2-sentence", "v3"))
    found = cli("tag", path, "--model", model, "--format", "jsonl", *flags).records
    stored = [{key: record[key] for key in FIELDS} for record in dialact.read(path).records()]
    assert within(found, stored) == [pytest.approx(record, abs=0.02) for record in stored]


def test_the_terms_of_each_version_are_kept(tiny_model, tmp_path):
    sources = read_manifest(tiny_model.with_name("model-v4")).sources
    assert [(s.name, s.commercial_use) for s in sources] == [
        ("A toy language", False),
        ("base", False),
    ]
    older = shutil.copytree(tiny_model.with_name("model-v3"), tmp_path / "model")
    assert not non_commercial(read_manifest(older).sources)
    training = read_manifest(older).training
    training["inherited"] = [{"credit": "Some calls", "terms": "CC BY-NC 4.0"}]
    edit(training=training)(older / "manifest.json")
    assert [s.name for s in read_manifest(older).sources if non_commercial([s])] == ["Some calls"]


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


ONE_ACT = {
    "name": "x",
    "column": 0,
    "normalisation": {"cased": False, "marks": ""},
    "acts": [["a", "a"]],
}


@pytest.mark.parametrize(
    ("name", "spoil", "phrase"),
    [
        ("manifest.json", Path.unlink, "has no manifest.json"),
        ("manifest.json", truncate, "manifest.json is damaged"),
        ("manifest.json", edit(format_version=99), "Upgrade dialact"),
        ("manifest.json", edit(word_rules="later"), "Upgrade dialact"),
        ("manifest.json", edit(tagsets=[]), "damaged"),
        ("manifest.json", edit(tagsets=[ONE_ACT]), "damaged"),
        ("manifest.json", edit(tagsets=[ONE_ACT | {"given_temperature": 1e-50}]), "temperature"),
        ("manifest.json", edit(tagsets=[ONE_ACT | {"given_temperature": 10**400}]), "damaged"),
        ("manifest.json", edit(windows={"size": "big"}), "damaged"),
        ("manifest.json", edit(windows={"size": 500, "overlap": 8}), "damaged"),
        ("model.onnx", Path.unlink, "model.onnx is missing"),
        ("model.onnx", truncate, "model.onnx is damaged"),
        ("tokenizer.json", truncate, "tokenizer.json is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(cli, example, tiny_model, name, spoil, phrase):
    spoil(shutil.copytree(tiny_model, Path("model")) / name)
    cli("tag", example, "--model", "model", "-o", "out.csv").assert_refused(phrase)
    assert not Path("out.csv").exists()
