import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from processes import without_extras
from toy import TALK, learned, write_data

from dialact.runtime.classify import decode
from dialact.text.sentences import lower_tokens, split, word_tokenizer
from dialact.training.architectures import ARCHITECTURES, resolve
from dialact.training.optimisers import make_optimiser
from dialact.training.sentence.encoders import WordEncoder
from dialact.training.sentence.layers import k_max
from dialact.training.sentence.model import SentenceModel
from dialact.training.sentence.words import vocabulary
from dialact.training.settings import WordSettings

NAMES = [name for name, entry in ARCHITECTURES.items() if issubclass(entry.kind, WordSettings)]
SIX = NAMES[:6]
TINY = {
    "units": 16,
    "dimension": 16,
    "spread": 1,
    "length": 9,
    "epochs": 3,
    "learning_rate": 0.01,
    "batch": 16,
}


def model_of(architecture, vocabulary=50, dimension=6, **settings):
    settings = resolve({"architecture": architecture, "defaults": "paper", **settings})
    table = torch.randn(vocabulary, dimension)
    encoder = WordEncoder(ARCHITECTURES[architecture].body, table, settings)
    return SentenceModel(encoder, encoder.width, 41, settings).eval(), settings


@pytest.mark.parametrize(
    ("architecture", "words", "dimension", "count"),
    [
        ("cnn", 2500, 100, 294_905),
        ("textcnn", 5500, 300, 2_357_625),
        ("dcnn", 7500, 200, 1_677_129),
        ("rcnn", 7500, 200, 2_497_225),
        ("lstm", 7000, 300, 2_709_577),
        ("gru", 8000, 100, 1_113_129),
    ],
)
def test_the_papers_parameter_counts(architecture, words, dimension, count):
    model, _ = model_of(architecture, words, dimension, length=30)
    assert sum(parameter.numel() for parameter in model.parameters()) == count


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [(name, {}) for name in NAMES]
    + [(name, {"attention": "multiplicative"}) for name in SIX]
    + [("cnn", {"crf": True}), ("gru", {"crf": True}), ("textcnn", {"quantise": True})],
)
def test_an_encoder_learns_and_its_folder_predicts_the_same(cli, architecture, settings):
    assert learned(cli, architecture=architecture, **TINY, **settings) == 100


def test_a_sentence_model_tags_unsegmented_text_without_the_extras(cli):
    write_data(Path("data"))
    result = cli("train", "data", "--architecture", "textcnn", "--epochs", 8, "-o", "model")
    assert result.out.splitlines()[1].split()[:4] == ["custom", "val", "original", "100.00"]
    Path("talk.txt").write_text(TALK)
    lines = without_extras("tag", "talk.txt", "--model", "model", "--format", "jsonl").splitlines()
    found = [(record["text"], record["act"]) for record in map(json.loads, lines)]
    assert found[:2] == [("I like tea.", "tell"), ("Do you like jazz?", "ask")]


def test_an_interrupted_sentence_is_labelled_whole(cli):
    learned(cli, architecture="cnn", **TINY)
    rows = "speaker,text,resumed\nA,Do you,false\nB,Uh-huh.,false\nA,like tea,true\n"
    found = cli("tag", "--model", "model", "--keep-segments", "--format", "jsonl", stdin=rows)
    assert [(r["act"], r["resumed"]) for r in found.records] == [
        ("ask", False),
        ("nod", False),
        ("ask", True),
    ]


@pytest.mark.parametrize("architecture", SIX[:3])
@pytest.mark.parametrize("length", [40, 41])
def test_the_convolutions_short_cuts_change_nothing(architecture, length, monkeypatch):
    torch.manual_seed(0)
    model, _ = model_of(architecture, length=length)
    mask = (torch.arange(length) < torch.tensor([[1], [6], [7]])).int()
    ids = torch.randint(1, 50, mask.shape) * mask
    quick = model(ids, mask)
    monkeypatch.setattr(torch.onnx, "is_in_onnx_export", lambda: True)
    assert torch.allclose(quick, model(ids, mask), atol=1e-5)


def test_k_max_keeps_the_order():
    assert k_max(torch.tensor([3.0, 9, 1, 7, 8])[None, :, None], 3).flatten().tolist() == [9, 7, 8]


@pytest.mark.parametrize("architecture", ["cnn-attn", "textcnn-attn", "dcnn-attn", "rcnn-attn"])
def test_attention_does_not_mix_a_batchs_sentences(architecture):
    model, _ = model_of(architecture, length=9)
    ids = torch.randint(50, (3, 9), generator=torch.Generator().manual_seed(0))
    assert torch.allclose(model(ids, ids)[:1], model(ids[:1], ids[:1]), atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "step"),
    [("textcnn", 0.02 * 0.5 / (0.1 + 0.25) ** 0.5), ("gru", 0.001 * 0.5 / (0.1 * 0.25) ** 0.5)],
)
def test_the_optimisers_have_kerass_constants(architecture, step):
    model, settings = model_of(architecture)
    optimiser, bias = make_optimiser(model, settings), model.head[0].bias
    for group in optimiser.param_groups:
        group["lr"] = settings.learning_rate
    bias.grad = torch.full_like(bias, 0.5)
    optimiser.step()
    assert bias[0].item() == pytest.approx(-step, rel=1e-4)


@given(st.integers(0, 2**32 - 1), st.integers(1, 4))
def test_the_crf_agrees_with_a_sum_over_every_path(seed, length):
    chance = np.random.default_rng(seed)
    scores, moves = (chance.normal(0, 2, (n, 3)).astype(np.float32) for n in (length, 3))
    paths = np.array(list(itertools.product(range(3), repeat=length)))
    weights = np.exp(
        scores[range(length), paths].sum(1) + moves[paths[:, :-1], paths[:, 1:]].sum(1)
    )
    weights /= weights.sum()
    best, chances = decode(scores, moves)
    assert best.tolist() == paths[weights.argmax()].tolist()
    assert chances == pytest.approx(weights @ (paths == best), abs=1e-4)
    model = SentenceModel(torch.nn.Identity(), 1, 3, WordSettings(crf=True))
    model.transitions.data = torch.from_numpy(moves)
    loss = model.loss(torch.from_numpy(scores), torch.from_numpy(best))
    assert loss.item() == pytest.approx(-np.log(weights.max()), abs=1e-4)


@pytest.mark.parametrize(
    ("cased", "punctuation", "tokens"),
    [
        (False, True, "uh - huh , i do n't think it 's gon na cost 1,000 o'clock ..."),
        (True, False, "Uh huh I do n't think it 's gon na cost 1 000 o'clock"),
    ],
)
def test_text_settings(cased, punctuation, tokens):
    text = "Uh-huh, I don’t think it's gonna cost 1,000 o'clock..."
    assert split(word_tokenizer((), cased, punctuation), text) == tokens.split()
    assert lower_tokens(text) == split(word_tokenizer((), cased=False, punctuation=True), text)


def test_the_vocabulary_counts_four_special_tokens_and_sentences_are_cut_and_padded():
    tokenizer, table = vocabulary(["a b b c c c"], WordSettings(vocabulary=6, length=4))
    assert len(table) == 6 and not table[:2].any() and table[4:].all()
    assert tokenizer.encode("C a b").ids == [4, 1, 5, 0]
    assert tokenizer.encode("<pad> c c c").ids == [1, 1, 1, 4]


def test_a_tag_that_training_lacks_is_a_warning_and_an_error_of_the_model(cli):
    path = write_data(Path("data")) / "val.jsonl"
    path.write_text(path.read_text().replace('"nod"', '"shrug"', 9))
    result = cli("train", "data", "--architecture", "cnn", "--epochs", 8, "-o", "model")
    assert "Warning: the validation data has tags that the training data lacks" in result.err
    assert "'shrug' (9). Their segments" in result.err and "accuracy: 90.0" in result.err
    assert result.out.splitlines()[1].split()[3] == "90.00" and "(not trained)" in result.out


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("--architecture texcnn", "unknown architecture 'texcnn'"),
        ("--architecture cnn --set lenght=5", "Did you mean 'length'?"),
        ("--architecture cnn --set layers=2", "cnn has no setting 'layers'"),
        ("--architecture cnn --base bert", "cnn has no setting 'base'"),
        ("--architecture gru --set attention=yes", "Choose from none, additive"),
        ("--architecture gru --set vectors=glov", "not a file"),
        ("--architecture dcnn --set units=7", "Make it even"),
        ("--architecture convert", "has no download"),
        ("--architecture mlstm --base data", "not a folder with 0.npy"),
        ("--architecture use --set freeze=nothing", 'needs freeze = "all"'),
    ],
)
def test_mistakes_are_refused_before_training(cli, flags, phrase):
    write_data(Path("data"))
    result = cli("train", "data", "-o", "model", *flags.split())
    result.assert_refused(phrase)
    assert "Epoch" not in result.err


def test_textcnn_reaches_56_percent_on_map_task(cli, shared):
    cli(
        "corpus",
        "prepare",
        "maptask",
        "--from",
        shared / "corpora/Maptask-Corpus.zip",
        "-o",
        "data",
    )
    result = cli("train", "data", "--architecture", "textcnn", "--epochs", 1, "-o", "model")
    assert float(result.out.split()[-1]) >= 56
    facts = json.loads(cli("corpus", "stats", "data", "--json").out)
    assert (len(facts["acts"]), facts["longest"], round(facts["mean_length"], 1)) == (12, 115, 6.2)
    assert facts["by_vocabulary"][2]["tokens_covered"] == pytest.approx(94.7, abs=0.2)
