import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from processes import without_extras
from toy import TALK, write_base, write_data

import dialact
from dialact.runtime.models import load_model
from dialact.runtime.predict import ACTS, INSIDE, TURN
from dialact.text.conditions import whole_turns
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.joint.longformer import Longformer
from dialact.training.joint.loss import tag_loss
from dialact.training.run import make_job

TINY = {"window": 32, "batch": 8, "learning_rate": 5e-3, "epochs": 4}
BASES = {"xlnet": "xlnet", "longformer": "bert", "transformer": "bert"}


@pytest.fixture
def settings(cli):
    """Writes the toy data and a base that suits the architecture, and gives the settings."""

    def make(architecture, family=None, **given):
        if not Path("data").exists():
            write_data(Path("data"))
        if family := family or BASES.get(architecture):
            given.setdefault("base", str(write_base(Path(family), family)))
        return TINY | {"architecture": architecture} | given

    return make


@pytest.fixture
def train(cli, settings):
    def run(*arguments, **given):
        flags = (f"--set={k}={json.dumps(v)}" for k, v in settings(*arguments, **given).items())
        return cli("train", "data", "-o", "model", *flags)

    return run


def job_of(settings):
    job = make_job(load_groups([Path("data")], ()), resolve(settings))
    job.model.eval()
    return job


def scores(predictor, *turns):
    return predictor.scores(predictor.featuriser(dialact.Conversation.from_turns(turns).words))


MODELS = {
    "bigru by turn": ("bigru", {}),
    "bigru as in the paper": ("bigru", {"defaults": "paper"}),
    "xlnet": ("xlnet", {"epochs": 6}),
    "xlnet without memory": ("xlnet", {"defaults": "paper", "memory": False, "epochs": 8}),
    "xlnet by turn": ("xlnet", {"context": "turn", "pretrained": False}),
    "longformer": ("longformer", {"window": 64, "attention_span": 8, "batch": 2}),
    "longformer by turn": (
        "longformer",
        {"family": "longformer", "context": "turn", "quantise": True},
    ),
    "longformer as in the paper": (
        "longformer",
        {"family": "roberta", "defaults": "paper", "attention_span": 4},
    ),
    "transformer by turn": ("transformer", {"defaults": "paper", "context": "turn", "epochs": 8}),
}


@pytest.fixture(scope="module")
def finished():
    return {}


@pytest.fixture
def trained(train, finished):
    """Puts one of MODELS and its data here, and gives the run's result. Each is trained once."""

    def get(name):
        if name in finished:
            shutil.copytree(finished[name][0], ".", dirs_exist_ok=True)
        else:
            architecture, given = MODELS[name]
            finished[name] = Path.cwd(), train(architecture, **given)
        return finished[name][1]

    return get


@pytest.mark.parametrize("name", MODELS)
def test_an_architecture_learns_and_tags_from_its_folder(cli, trained, name):
    result = trained(name)
    assert result.status == 0, result.err
    assert float(result.out.splitlines()[1].split()[-1]) < 10  # DER; guessing gives 67
    talk = "A: I like tea. Do you like jazz?\nB: Uh-huh.\n"
    wanted = [("I like tea.", "tell"), ("Do you like jazz?", "ask"), ("Uh-huh.", "nod")]
    found = cli("tag", "--model", "model", "--format", "jsonl", stdin=talk).records
    assert [(record["text"], record["act"]) for record in found] == wanted
    kept = cli("tag", "data/val.jsonl", "--model", "model", "--keep-segments", "-o", "kept.jsonl")
    assert kept.status == 0
    assert cli("evaluate", "data/val.jsonl", "kept.jsonl", "--json").records[0]["accuracy"] > 90


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_converted_longformer_equals_its_source_within_its_span(tmp_path, family):
    source = transformers.AutoModel.from_pretrained(write_base(tmp_path, family)).eval()
    converted = Longformer(source, tokens=100, span=12).eval()
    ids = torch.randint(2, 18, (2, 100), generator=torch.Generator().manual_seed(0))

    def ours(ids):
        return converted(converted.table(ids), None)

    for length in (1, 7, 13):
        short = ids[:, :length]
        assert torch.allclose(ours(short), source(short).last_hidden_state, atol=1e-5)
    assert not torch.allclose(ours(ids[:, :30]), source(ids[:, :30]).last_hidden_state, atol=1e-5)
    changed = ids.clone()
    changed[:, 50] = 0  # past the source's 40 positions
    moved = (ours(ids) - ours(changed)).abs().amax((0, 2)) > 0
    assert moved.nonzero().flatten().tolist() == list(range(38, 63))


def test_a_published_longformer_gives_what_transformers_gives(tmp_path):
    source = transformers.AutoModel.from_pretrained(write_base(tmp_path, "longformer")).eval()
    mask = (torch.arange(30) < torch.tensor([[30], [19]])).long()
    ids = torch.randint(2, 18, mask.shape, generator=torch.Generator().manual_seed(0))
    wanted = source(ids, mask).last_hidden_state
    ours = Longformer(source, tokens=30, span=4).eval()
    assert torch.allclose(ours(ours.table(ids), mask)[mask > 0], wanted[mask > 0], atol=1e-5)


LONG = "I like tea. " * 30


@pytest.mark.parametrize("memory", [True, False])
def test_an_earlier_window_changes_a_later_one_only_through_memory(trained, settings, memory):
    assert trained("xlnet" if memory else "xlnet without memory").status == 0
    job = job_of(settings("xlnet", memory=memory))
    for predictor in (load_model(Path("model"))["custom"], job.predictor(job.datasets[0])):
        first, second = (
            scores(predictor, ("A", f"{start} {LONG}")) for start in ("do you", "I like")
        )
        assert (first[:29] != second[:29]).any()
        assert (first[29:59] != second[29:59]).any() == memory


def test_memory_never_crosses_from_one_conversation_to_the_next(trained):
    trained("xlnet")
    conversations = [whole_turns(c) for c in dialact.read_all("data/train.jsonl")]
    alone = [dialact.load("model").tag(conversation) for conversation in conversations]
    assert list(dialact.load("model", threads=3).pipe(conversations)) == alone
    assert list(dialact.load("model", threads=1).pipe(conversations[::-1])) == alone[::-1]
    Path("talk.txt").write_text(TALK)
    assert "# talk" in without_extras("tag", "talk.txt", "--model", "model")


@pytest.mark.parametrize("architecture", ["bigru", "xlnet", "longformer", "transformer"])
def test_a_turn_level_model_is_unaffected_by_other_turns(trained, architecture):
    trained(f"{architecture} by turn")
    tagger, turn = dialact.load("model"), ("B", f"{LONG} Do you like")

    def tagged(*turns):
        found = tagger.tag(dialact.Conversation.from_turns(turns))
        return [segment for segment in found if segment.speaker == "B"]

    alone = tagged(turn)
    assert tagged(("A", "Do you like rain?"), turn, ("C", "Uh-huh.")) == alone
    assert tagged(turn, ("A", "Uh-huh."), ("B", "maps?"))[: len(alone)] == alone


@pytest.mark.parametrize("architecture", ["bigru", "longformer", "xlnet"])
def test_padding_does_not_change_the_loss(settings, architecture):
    job = job_of(settings(architecture, context="turn", coding="tags"))
    examples = sorted((e for batch in job.batches(0) for e in batch), key=lambda e: len(e.chains))
    short, long = examples[0], examples[-1]
    apart = job.loss([short]) + job.loss([long])
    assert job.loss([short, long]).item() == pytest.approx(apart.item(), rel=3e-3)


def test_the_papers_coding_packs_whole_segments_and_tags_first_subwords(settings):
    job = job_of(settings("transformer", defaults="paper"))
    examples = [example for batch in job.batches(0) for example in batch]
    assert all(example.ends[-1] and len(example.window.ids) <= 32 for example in examples)
    example, columns = examples[0], [slice(None)]
    tokens = [job.tokenizer.id_to_token(i) for i in example.window.ids]
    assert not {tokens[i] for i in example.window.positions} & {".", "?", "-", "huh"}
    tags = np.where(example.window.ids == job.vocabulary.turn, TURN, INSIDE)
    tags[example.window.positions[example.ends > 0]] = ACTS + example.acts[example.ends > 0, 0]
    right = 50.0 * torch.nn.functional.one_hot(torch.from_numpy(tags), 5)[None]
    [low], [high] = (
        tag_loss(right, {0: own}, columns, job.settings, job.vocabulary)
        for own in (example, replace(example, ends=0 * example.ends))
    )
    assert low < 1e-6 and high > 50


def test_the_control_without_pretraining_has_other_weights(settings):
    def first_layer(**given):
        return (
            job_of(settings("transformer", **given))
            .model.encoder.encoder.layer[0]
            .output.dense.weight
        )

    assert torch.equal(first_layer(seed=1), first_layer(seed=2))
    assert not torch.equal(first_layer(seed=1, pretrained=False), first_layer(seed=1))


def test_lower_case_text_and_segmentation_alone(cli, train):
    result = train("transformer", text="lower", single_tag=True)
    assert result.out.splitlines()[1].split()[:5] == ["segments", "val", "lower", "0.00", "0.00"]
    found = cli("tag", "--model", "model", "--format", "jsonl", stdin=TALK).records
    assert [record["act"] for record in found] == ["segment"] * 5


@pytest.mark.parametrize(
    ("architecture", "given", "phrase"),
    [
        ("xlnet", {"family": "bert"}, "needs a base of type xlnet"),
        ("longformer", {"family": "gpt2"}, "is a gpt2 model"),
        ("longformer", {"family": "longformer", "window": 64}, "has 38 positions"),
        ("longformer", {"base": "./nowhere"}, "cannot load the base model"),
        ("bigru", {"family": "bert"}, "bigru has no setting 'base'"),
        ("xlnet", {"overlap": 0.2}, "Set overlap = 0"),
        ("bigru", {"context": "call"}, "Choose from dialogue, turn"),
    ],
)
def test_mistakes_are_refused_before_training(train, architecture, given, phrase):
    result = train(architecture, **given)
    result.assert_refused(phrase)
    assert "Epoch" not in result.err
