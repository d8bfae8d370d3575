"""A tiny real encoder, and a language small enough for it to learn in seconds."""

import json
import random

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

THINGS = ["tea", "rain", "chess", "jazz", "maps"]
SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("cls", "pad", "sep", "unk")}
RECIPE = "window = 32\nbatch = 8\nlearning_rate = 5e-3\n"


def write_base(folder, family="bert"):
    known = [*SPECIAL.values(), *THINGS, *"i like do you uh huh - , . ?".split()]  # noqa: SIM905
    tokenizer = Tokenizer(models.WordPiece({w: i for i, w in enumerate(known)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    wrapper = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL)
    wrapper.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(known),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=40,
        pad_token_id=1,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_data(folder, acts=("ask", "tell", "nod"), conversations=12):
    folder.mkdir(parents=True)
    chance = random.Random(0)
    for split, number in (("train", conversations), ("val", 3)):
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
