"""Training on several weighted sources and a teacher's labels, and the terms that follow."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from toy import TALK, write_base, write_data

import dialact
from dialact.text.altered import ALTERED
from dialact.text.coding import encode
from dialact.text.windows import window
from dialact.training import taught
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.joint.batches import Epochs, _weighted
from dialact.training.joint.shrink import shrink
from dialact.training.joint.unfused import unfuse
from dialact.training.mix import load_mix, weigh_groups, with_taught
from dialact.training.run import _load, export, fit_job, make_job
from dialact.training.teacher import Teacher

TOY = {"window": 32, "batch": 8, "learning_rate": 5e-3}
FLAGS = [part for key, value in TOY.items() for part in ("--set", f"{key}={value}")]


def about(folder, name, commercial_use):
    source = {"name": name, "licence": "its own", "commercial_use": commercial_use}
    Path(folder, "corpus.json").write_text(json.dumps({"sources": [source]}))


def sources(model):
    manifest = json.loads(Path(model, "manifest.json").read_text())
    return {s["name"]: (s["role"], s["commercial_use"]) for s in manifest["sources"]}


@pytest.fixture
def data(cli):
    """Three labelled rows of each act, and much unlabelled talk."""
    write_data(Path("all"))
    Path("data/few").mkdir(parents=True)
    records = [json.loads(line) for line in Path("all/train.jsonl").read_text().splitlines()]
    Path("data/few/train.jsonl").write_text("\n".join(map(json.dumps, records[:9])))
    shutil.copy("all/val.jsonl", "data/few")
    unlabelled = (json.dumps(record | {"act": None}) for record in records[30:])
    Path("data/few/unlabelled.jsonl").write_text("\n".join(unlabelled))


def test_a_student_learns_from_its_teacher_and_inherits_its_terms(cli, data, monkeypatch):
    about("all", "The teacher's calls", False)
    about("data/few", "A few calls", True)
    base, large = write_base(Path("small")), write_base(Path("large"), "roberta")
    assert not cli("train", "all", "--base", large, *FLAGS, "-o", "teacher").status
    student = "train", "data", "--base", base, *FLAGS, "--set", "mix={few=1}", "--set", "pack=true"
    more = "--set", "teacher=teacher", "--set", "unlabelled={few=900}"
    result = cli(*student, *more, "-o", "student")
    assert "non-commercial" in result.err
    records = cli("tag", "--model", "student", "--format", "jsonl", stdin=TALK).records
    assert [record["act"] for record in records] == ["tell", "ask", "nod", "tell", "ask"]
    assert sources("student") == {
        "A few calls": ("data", True),
        "The teacher's calls": ("data", False),
        "large": ("teacher", False),
        "small": ("encoder", False),
    }
    assert "a teacher's labels for" in Path("student/README.md").read_text()

    # The scores are kept, and as soft targets they stay with their words in any form of the text.
    monkeypatch.setattr(taught, "staged", None)
    given = {"mix": {"few": 1}, "teacher": "teacher", "unlabelled": {"few": 900}}
    settings = resolve(given)
    dataset = with_taught(load_mix(Path("data"), settings, None), Path("data"), settings, None)
    labelled = dataset.train[-1]
    for alter in ALTERED.values():
        altered = alter(labelled, 0)
        hard = np.array([tag is not None for tag in encode(altered)], np.float32)
        soft = taught.soft_ends(altered, hard)
        assert (soft.round() == hard).all() and (soft != hard).mean() > 0.5

    assert not cli("train", "data/few", "--base", "student", *FLAGS[:2], "-o", "adapted").status
    assert sources("adapted") == sources("student")


def test_each_source_is_seen_as_often_as_its_weight_says(cli):
    for name in ("often", "seldom"):
        write_data(Path("data", name), test=1)
    dataset = load_mix(Path("data"), resolve({"mix": {"often": 2.5, "seldom": 0.25}}), None)
    uses = Counter(c.id for epoch in range(4) for (c,) in _weighted((dataset,), epoch))
    assert {(id.partition("/")[0], n) for id, n in uses.items()} == {("often", 10), ("seldom", 1)}
    assert (len(uses), len(dataset.val), dataset.test) == (24, 6, [])


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_packing_windows_into_rows_changes_no_loss(cli, family):
    groups, base = load_groups([write_data(Path("data"))], ()), write_base(Path("base"), family)
    packed, plain = (
        make_job(groups, resolve(TOY | {"base": str(base), "pack": pack})) for pack in (True, False)
    )
    batch = [example for batch in packed.batches(0) for example in batch]
    assert min(len(example.window.ids) for example in batch) < 16
    plain._words_a_batch = packed._words_a_batch
    losses = []
    for job in (packed, plain):
        job._autocast = lambda: torch.autocast("cpu", enabled=False)
        torch.manual_seed(0)
        torch.nn.init.normal_(job.model.eval().head.weight)
        losses.append(job.loss(batch).item())
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        (["mix={few=0}"], "as in mix = {"),
        (["mix=few"], "as in mix = {"),
        (["mix={few=0.001}"], "never be seen"),
        (["mix={gone=1}"], "gone"),
        (["mix={few=1}", "teacher=swda"], "need each other"),
        (["mix={few=1}", "teacher=swda", "unlabelled={few=9}"], "the tag set custom"),
        (['alterations=["sung"]'], "captioned"),
    ],
)
def test_wrong_settings_are_refused(cli, data, settings, phrase):
    flags = (part for setting in settings for part in ("--set", setting))
    cli("train", "data", *flags, "-o", "model").assert_refused(phrase)


def test_an_own_codebook_may_have_groups(cli, tiny_model):
    records = [json.loads(line) for line in (write_data(Path("d")) / "train.jsonl").open()]
    groups = {"ask": "Question", "tell": "", "nod": "response"}
    rows = [f"{r['speaker']},{r['text']},{r['act']},{groups[r['act']]}" for r in records[:60]]
    Path("mine.csv").write_text("\n".join(["speaker,text,act,act_group", *rows]))
    assert not cli("train", "mine.csv", "--base", tiny_model, *FLAGS[:2], "-o", "model").status
    tagged = dialact.load("model").tag(dialact.read("mine.csv"))
    assert {(s.act, s.act_group) for s in tagged} == {
        ("ask", "question"),
        ("tell", None),
        ("nod", "response"),
    }
    Path("mine.csv").write_text(Path("mine.csv").read_text() + "\nA,Right.,nod,social")
    cli("train", "mine.csv", "-o", "model").assert_refused("'nod'", "response and social")


@pytest.fixture
def heads(cli):
    """Two heads' data, and a teacher who knows the first and takes its nods for statements."""
    write_data(Path("data/first"))
    write_data(Path("data/second"), acts=("q", "s", "b"))
    Path("data/second/corpus.json").write_text(json.dumps({"tagset": "second"}))
    write_data(Path("swapped"), acts=("ask", "nod", "tell"))
    base = write_base(Path("base"))
    assert not cli("train", "swapped", "--base", base, *FLAGS, "-o", "teacher").status
    return {"base": str(base), "data": [["first"], ["second"]], "teacher": "teacher"}


def test_a_teacher_softens_the_labels_of_the_heads_that_it_has(heads):
    settings = resolve(TOY | heads | {"teacher_weight": 0.75, "mix": {"second": 0.5}, "lower": 0})
    groups = weigh_groups(load_groups([Path("data")], settings.data), settings)
    assert [len([*_weighted(group, 0), *_weighted(group, 1)]) for group in groups] == [24, 12]
    job = make_job(groups, settings)
    examples = [example for batch in job.batches(0) for example in batch]
    assert {(e.group, e.lesson is None) for e in examples} == {(0, False), (1, True)}

    export(job, fit_job(job, Path("checkpoint")), Path("student"))
    tagger, talk = dialact.load("student"), dialact.Conversation.from_turns([("A", "I like tea.")])
    assert [tagger.tag(talk, tagset=name)[0].act for name in tagger.tagsets] == ["nod", "s"]
    assert tagger.tag(talk)[0].confidence < 0.9
    assert "75% of each label" in Path("student/README.md").read_text()

    Path("teacher/manifest.json").write_text(Path("teacher/manifest.json").read_text() + " ")
    with pytest.raises(dialact.DialactError, match="other teacher"):
        fit_job(make_job(groups, settings), Path("checkpoint"))


@pytest.mark.parametrize("window", [16, 32, 40])
def test_a_teacher_reads_the_words_that_the_student_is_shown(heads, window):
    changes = {"teacher_weight": 0.6, "altered": 1, "alterations": ["heard", "no-speakers"]}
    settings = resolve(TOY | heads | changes | {"window": window})
    job = make_job(load_groups([Path("data")], settings.data), settings)
    examples = [e for batch in job.batches(0) for e in batch if e.lesson]
    shared = sum(len(e.lesson.positions) for e in examples) / sum(len(e.ends) for e in examples)
    assert shared > (0.95 if window <= 32 else 0.6)
    for example, (own, positions, words) in ((e, e.lesson) for e in examples):
        ours = example.window.ids[example.window.positions[words]]
        assert (own.ids[positions] == ours).all()


def test_a_student_matches_its_teachers_states_on_unlabelled_text_too(cli, heads):
    records = map(json.loads, Path("data/second/train.jsonl").read_text().splitlines())
    unlabelled = (json.dumps(record | {"act": None}) for record in records)
    Path("data/second/unlabelled.jsonl").write_text("\n".join(unlabelled))
    more = {"teacher_weight": 1, "state_weight": 5, "unlabelled": {"second": 200}, "pack": True}
    settings = resolve(TOY | heads | more | {"scored": False})
    job = make_job(_load([Path("data")], settings, None), settings)
    assert job.groups[0][0].taught
    batch = [e for batch in job.batches(0) for e in batch if e.lesson][:20]
    before = job.loss(batch).item()
    export(job, fit_job(job, Path("checkpoint")), Path("student"))
    assert job.loss(batch).item() < before / 2
    assert (
        cli("tag", "--model", "student", "--format", "jsonl", stdin=TALK).records[0]["act"] == "nod"
    )
    assert "## Scores" not in Path("student/README.md").read_text()


def test_a_teacher_reads_alike_in_torch_and_as_exported(heads, monkeypatch):
    talks, found, states = list(dialact.read_all("data/first/train.jsonl")), [], []
    for model in (None, unfuse(Path("teacher/model.onnx").read_bytes(), on_cpu=True).eval()):
        monkeypatch.setenv("DIALACT_CACHE", f"cache-{len(found)}")
        teacher = Teacher("teacher", with_states=True)
        teacher.model, reader = model, teacher.heads["custom"].featuriser
        found.append(
            [(s.text, s.act) for t in taught.label(talks, teacher, "custom", "") for s in t]
        )
        one = window(reader(talks[0].words), 0, 9, reader.vocabulary)
        states.append(torch.stack(teacher.read([one])[1])[:, 0, : len(one.ids)])
    assert len(states[0]) == 2 and torch.allclose(*states, atol=0.2)
    assert found[0] == found[1] and len(found[0]) > 100


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
def test_workers_change_no_example(cli):
    settings = resolve(TOY | {"base": str(write_base(Path("base"))), "altered": 0.5, "pack": True})
    job = make_job(load_groups([write_data(Path("data"))], ()), settings)
    made = [Epochs(job.groups, job._featurisers, job.guides, settings, n) for n in (0, 2)]
    alone, shared = (
        [e.window.ids.tolist() for epoch in (0, 1) for batch in own.batches(epoch) for e in batch]
        for own in made
    )
    assert alone == shared and alone


def test_shrinking_drops_the_units_that_do_least(cli):
    base = write_base(Path("base"))
    job = make_job(load_groups([write_data(Path("data"))], ()), resolve(TOY | {"base": str(base)}))
    [layer], samples = job.model.cpu().encoder.encoder.layer, job._samples()
    with torch.no_grad():  # every second unit is constant, and not zero
        layer.intermediate.dense.weight[::2] = 0
        layer.intermediate.dense.bias[::2] = 1
    inputs = [torch.from_numpy(array) for array in samples[0].values()]
    before = job.model.eval()(*inputs)
    shrink(job.model, 0, 32, samples)
    assert layer.output.dense.weight.shape == (32, 32)
    assert torch.allclose(job.model(*inputs), before, atol=1e-5)


def test_a_smaller_student_is_exported_and_can_be_adapted(cli):
    base, data = write_base(Path("base"), layers=3), write_data(Path("data"))
    smaller = "--set", "keep_layers=2", "--set", "keep_units=24"
    assert not cli("train", data, "--base", base, *FLAGS, *smaller, "-o", "small").status
    records = cli("tag", "--model", "small", "--format", "jsonl", stdin=TALK).records
    assert [record["act"] for record in records] == ["tell", "ask", "nod", "tell", "ask"]
    again = "train", data, "--base", "small", *FLAGS[:2], "-o", "smaller"
    cli(*again, "--set", "keep_layers=3").assert_refused("2 layers of 24")
