"""Labels that only narrow an act down, and data that would train wrongly as it stands."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from toy import write_base, write_data

from dialact import DialactError
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import read_manifest
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.run import fit_job, make_job


def rewrite(path, change):
    records = [json.loads(line) for line in Path(path).read_text().splitlines()]
    changed = (record | change(number, record) for number, record in enumerate(records))
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in changed))


@pytest.fixture
def data(cli):
    return write_data(Path("data"))


def test_possible_acts_are_learned_as_a_set_and_give_no_boundaries(data):
    """Each such record's own act is wrong, but only the right one is always possible."""
    acts = "ask", "tell", "nod"

    def narrowed(number, record):
        other = acts[(acts.index(record["act"]) + 1 + number % 2) % 3]
        return {"act": other, "possible_acts": [other, record["act"]]} if number >= 30 else {}

    rewrite(data / "train.jsonl", narrowed)
    [[dataset]] = groups = load_groups([data], ())
    given = {"base": str(write_base(Path("base"))), "window": 32, "learning_rate": 5e-3}
    job = make_job(groups, resolve(given | {"epochs": 3, "select": "last"}))
    examples = [example for batch in job.batches(0) for example in batch]
    partial = [e for e in examples if e.partial]
    job.model.eval()
    assert job.loss(partial) == job.loss([replace(e, ends=1 - e.ends) for e in partial])
    fit_job(job, Path("checkpoint"))
    found = [s.act for c in dataset.val for s in job.predictor(dataset)(c, True)]
    assert found == [s.act for c in dataset.val for s in c]


def test_a_held_out_conversation_is_not_trained_on(data):
    held_out = (data / "val.jsonl").read_text().replace('"val0"', '"again"').splitlines()[:30]
    with (data / "train.jsonl").open("a") as stream:
        stream.write("\n".join(held_out))
    [[dataset]] = load_groups([data], ())
    assert [c.id for c in dataset.train] == [f"train{n}" for n in range(12)]


def test_tags_that_differ_only_in_case_are_one_unless_they_are_codes(data):
    rewrite(data / "val.jsonl", lambda _, record: {"act": record["act"].title()})
    [[dataset]] = load_groups([data], ())
    assert {s.act for c in dataset.val for s in c} == {"ask", "tell", "nod"}
    rewrite(data / "train.jsonl", lambda number, _: {"act": "Qq"[number % 2]})
    with pytest.raises(DialactError, match="differ only in case"):
        load_groups([data], ())


@pytest.mark.parametrize("stated", [False, True])
def test_one_head_is_not_trained_on_two_tag_sets(data, stated):
    def mixed(number, _):
        first = number < 180
        if stated:
            return {"tagset": "mine" if first else "yours", "tagged_with": "model"}
        return {"act": ("qy sd b" if first else "request thanks yes").split()[number % 3]}

    for split in ("train", "val"):
        rewrite(data / f"{split}.jsonl", mixed)
    with pytest.raises(DialactError, match="several tag sets"):
        load_groups([data], ())


def test_an_adapted_model_reads_as_its_base_does_and_adapts_general_by_default(cli):
    base = read_manifest(bundled_folder("general")).task
    groups = load_groups([write_data(Path("data"), ("qy", "sd", "b"))], ())
    job = make_job(groups, resolve({"architecture": "adapted"}))
    assert job.origin.name == "general" and job.windows == base.windows
    assert job.settings.pause_weight == base.pause_weight > 0
    assert resolve({"architecture": "adapted", "pause_weight": 0}).pause_weight == 0
