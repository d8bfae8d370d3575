"""The settings that long training runs need: int8 products, and hidden words."""

import shutil
from pathlib import Path

import pytest
import torch
from toy import TALK, write_base, write_data

from dialact.text.tokens import Vocabulary
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.joint import int8
from dialact.training.joint.masking import choose_hidden
from dialact.training.run import make_job

TOY = {"base": "base", "window": 32, "batch": 2, "learning_rate": 5e-3}
needs_compiler = pytest.mark.skipif(
    not (shutil.which("c++") and torch.backends.cpu.get_cpu_capability().startswith("AVX")),
    reason="needs a C++ compiler and an x86 CPU with AVX2",
)


def toy_job(**settings):
    return make_job(load_groups([Path("data")], ()), resolve(TOY | settings))


@pytest.fixture
def toy(cli):
    write_base(Path("base"))
    write_data(Path("data"))


@needs_compiler
@pytest.mark.parametrize("vnni", [True, False])
@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_int8_products_give_floats_gradients_but_for_rounding(toy, monkeypatch, family, vnni):
    monkeypatch.setattr(int8, "_VNNI", vnni)
    write_base(Path("base"), family)
    results = []
    for products in ("float", "int8"):
        job = toy_job(matmul_precision=products)
        examples = sorted((e for b in job.batches(0) for e in b), key=lambda e: len(e.window.ids))
        job.model.train()
        torch.manual_seed(1)
        with torch.compiler.set_stance("force_eager"):
            loss = job.loss([examples[5], examples[-1]])  # the first is padded
            loss.backward()
        matrices = (p for p in job.model.encoder.encoder.parameters() if p.ndim == 2)
        results.append((loss.item(), [p.grad.flatten() for p in matrices]))
    (exact, wanted), (rounded, given) = results
    assert rounded != exact and rounded == pytest.approx(exact, rel=0.01)
    assert all((a - b).norm() < 0.1 * a.norm() for a, b in zip(wanted, given, strict=True))


@needs_compiler
def test_a_model_learns_with_compiled_int8_products_and_hidden_words(cli, toy, monkeypatch):
    calls, compiled = [], int8._compiled()
    monkeypatch.setattr(int8, "_compiled", lambda: calls.append(1) or compiled)
    settings = TOY | {"batch": 1, "matmul_precision": "int8", "masked": 0.1, "guess_weight": 0.2}
    flags = [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
    assert cli("train", "data", *flags, "-o", "model").status == 0
    assert len(calls) > 100
    tagged = cli("tag", "--model", "model", "--format", "jsonl", stdin=TALK).records
    assert [record["act"] for record in tagged] == ["tell", "ask", "nod", "tell", "ask"]


def test_int8_products_say_what_they_need(cli, toy, monkeypatch):
    flags = "--base", "base", "--set", "window=32", "--set", "matmul_precision=int8", "-o", "model"
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    cli("train", "data", *flags).assert_refused("AVX2")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    monkeypatch.setenv("CXX", "no-such-compiler")
    cli("train", "data", *flags).assert_refused("C++ compiler")
    write_base(Path("base"), "electra")
    cli("train", "data", *flags).assert_refused("BERT or RoBERTa")


def test_only_text_is_hidden():
    torch.manual_seed(0)
    ids = torch.randint(10, (50, 200))
    mask = (torch.arange(200) < 150).long().expand(50, -1)
    hidden = choose_hidden(ids, mask, 0.2, Vocabulary(0, 1, 2, turn=9))
    text = (ids > 1) & (ids < 9) & mask.bool()
    assert not hidden[~text].any()
    assert hidden[text].float().mean().item() == pytest.approx(0.2, abs=0.02)


def test_guessing_needs_hidden_words(cli, toy):
    cli("train", "data", "--set", "guess_weight=1", "-o", "m").assert_refused("masked")
