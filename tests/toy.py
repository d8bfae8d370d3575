"""A tiny real encoder, and a language small enough for it to learn in seconds."""

import json
import random
from pathlib import Path

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.run import export, fit_job, make_job

THINGS = ["tea", "rain", "chess", "jazz", "maps"]
SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("cls", "pad", "sep", "unk")}
RECIPE = "window = 32\nbatch = 8\nlearning_rate = 5e-3\n"
TALK = "A: I like tea. Do you like jazz?\nB: uh-huh i like rain do you like maps\n"


def write_base(folder, family="bert", layers=1, positions=40):
    known = [*SPECIAL.values(), *THINGS, *"i like do you uh huh - , . ?".split()]  # noqa: SIM905
    tokenizer = Tokenizer(models.WordPiece({w: i for i, w in enumerate(known)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    wrapper = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL)
    wrapper.save_pretrained(folder)
    sizes = {"intermediate_size": 64, "max_position_embeddings": positions}
    if family == "longformer":
        sizes["attention_window"] = 8
    if family == "xlnet":
        sizes = {"d_inner": 64, "d_head": 16, "d_model": 32, "n_head": 2}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(known),
        hidden_size=32,
        num_hidden_layers=layers,
        num_attention_heads=2,
        pad_token_id=1,
        **sizes,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_data(folder, acts=("ask", "tell", "nod"), conversations=12, test=0):
    folder.mkdir(parents=True)
    chance = random.Random(0)
    for split, number in [("train", conversations), ("val", 3), ("test", test)][: 2 + bool(test)]:
        records = []
        for name in (f"{split}{i}" for i in range(number)):
            for _ in range(30):
                thing, kind = chance.choice(THINGS), chance.randrange(3)
                text = (f"Do you like {thing}?", f"I like {thing}.", "Uh-huh.")[kind]
                speaker = chance.choice("AB")
                records.append(
                    {"conversation": name, "speaker": speaker, "text": text, "act": acts[kind]}
                )
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    return folder


def learned(cli, **settings):
    """Train on the toy language into `model`, and return the validation accuracy.

    The exported folder must give the acts and confidences that the trained torch model gave.
    """
    [[dataset]] = groups = load_groups([write_data(Path("data"))], ())
    job = make_job(groups, resolve(settings))
    export(job, fit_job(job, Path("checkpoint")), Path("model"))
    before = [segment for tagged in job.predict(dataset, dataset.val) for segment in tagged]
    flags = "--model", "model", "--keep-segments", "--format", "jsonl"
    after = cli("tag", "data/val.jsonl", *flags).records
    assert [record["act"] for record in after] == [segment.act for segment in before]
    assert [r["confidence"] for r in after] == pytest.approx(
        [s.confidence for s in before], abs=0.03
    )
    wanted = [segment.act for conversation in dataset.val for segment in conversation]
    return 100 * sum(r["act"] == act for r, act in zip(after, wanted, strict=True)) / len(wanted)
