"""Pretrained language models as sentence encoders."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn

from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.corpora.download import model_folder
from dialact.runtime.safe_graph import MARKER
from dialact.runtime.saved_model import SavedModel
from dialact.text.sentences import SPECIAL, cleaning
from dialact.training.pretrained import REVISIONS, load_pretrained, loading
from dialact.training.sentence.mlstm import Mlstm, byte_tokenizer
from dialact.training.sentence.words import count_tokens, tokenizer_for
from dialact.training.settings import LanguageSettings

_TOKENS_A_PASS = 48  # padding that costs as much as one more pass over the weights


class Pooled(nn.Module):
    """A transformer's mean state over a sentence's tokens."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return self.encode(ids, mask)
        lengths, order = mask.sum(1).sort(descending=True, stable=True)
        cuts = [0, *_cuts(lengths.tolist() if ids.is_cpu else []), len(order)]
        parts = []
        for start, stop in pairwise(cuts):
            rows, longest = order[start:stop], int(lengths[start])
            parts.append(self.encode(ids[rows, :longest], mask[rows, :longest]))
        return torch.cat(parts)[order.argsort()]

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        mask = mask.float()  # or XLNet does not export
        states = self.transformer(input_ids=ids.long(), attention_mask=mask).last_hidden_state
        pooled: Tensor = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return pooled


def _cuts(lengths: list[int], first: int = 0) -> list[int]:
    """Where to split sentences, longest first, into passes that have little padding."""
    saved = [(lengths[0] - length) * (len(lengths) - i) for i, length in enumerate(lengths)]
    if max(saved, default=0) <= _TOKENS_A_PASS:
        return []
    cut = saved.index(max(saved))
    return [*_cuts(lengths[:cut], first), first + cut, *_cuts(lengths[cut:], first + cut)]


class SentenceTransformer(Pooled):
    """A sentence-transformers model, with its own pooling and further layers."""

    def __init__(self, layers: Any) -> None:
        super().__init__(layers[0].auto_model)
        self.layers = layers
        self.width = layers.encode(["a"]).shape[1]

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        output = self.layers({"input_ids": ids.long(), "attention_mask": mask.long()})
        vectors: Tensor = output["sentence_embedding"]
        return vectors


class Outside(nn.Module):
    """What trains on top of a TensorFlow model's features, [sentences, layers, width].

    Several layers are mixed, as ELMo's are. A change to each word's vector, combined as NNLM
    combines the vectors themselves, amounts to training NNLM's table.
    """

    def __init__(self, saved: SavedModel, words: int) -> None:
        super().__init__()
        self.saved = saved
        _, layers, self.width = saved(["a"]).shape
        self.mix = nn.Parameter(torch.zeros(layers)) if layers > 1 else None
        self.gain = nn.Parameter(torch.ones(1)) if layers > 1 else None
        self.changes = nn.Parameter(torch.zeros(words, self.width)) if words else None

    def forward(self, ids: Tensor, mask: Tensor, features: Tensor) -> Tensor:
        vectors = features[:, 0]
        if self.mix is not None and self.gain is not None:
            vectors = self.gain * (self.mix.softmax(0)[:, None] * features).sum(1)
        if self.changes is not None:
            changes = nn.functional.embedding(ids, self.changes) * mask[..., None]
            vectors = vectors + changes.sum(1) / mask.sum(1, keepdim=True).float().sqrt()
        return vectors


def language_model(
    body: str, texts: Sequence[str], settings: LanguageSettings, on_cpu: bool
) -> tuple[Tokenizer, Pooled | Mlstm | Outside]:
    """The tokenizer and the encoder, with the frozen parameters marked."""
    if not settings.base:
        raise DialactError(f"{settings.architecture} has no download. Give its folder as --base.")
    if body == "tensorflow":
        return _outside(texts, settings)
    encoder: Pooled | Mlstm
    length = settings.length
    if body == "mlstm":
        tokenizer = byte_tokenizer(settings.length)
        encoder = Mlstm(model_folder(settings.base, "0.npy"))
        embeddings = [encoder.gates, encoder.factors]
    else:
        if body == "transformers":
            transformer, wrapper = load_pretrained(settings.base, settings.length, on_cpu)
            encoder = Pooled(transformer)
        else:
            layers = _sentence_transformer(settings)
            encoder, wrapper = SentenceTransformer(layers), layers.tokenizer
            length = min(length, layers.max_seq_length)
        tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
        tokenizer.no_padding()
        table = encoder.transformer.get_input_embeddings()
        embeddings = list(getattr(encoder.transformer, "embeddings", table).parameters())
    steps = cleaning(settings.cased, settings.punctuation)
    tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
    tokenizer.enable_truncation(length)
    frozen = {"nothing": [], "embeddings": embeddings, "all": list(encoder.parameters())}
    for parameter in frozen[settings.freeze]:
        parameter.requires_grad_(False)
    return tokenizer, encoder


def identity(settings: LanguageSettings) -> object:
    """What a frozen model's features depend on, beside the text."""
    base = Path(settings.base) if Path(settings.base).is_dir() else settings.base
    return settings.architecture, base, settings.cased, settings.punctuation, settings.length


def _sentence_transformer(settings: LanguageSettings) -> Any:
    require("sentence-transformers", "a sentence-transformers model")
    import sentence_transformers

    with loading(settings.base):
        layers = sentence_transformers.SentenceTransformer(
            settings.base,
            device="cpu",
            revision=REVISIONS.get(settings.base),
            model_kwargs={"use_safetensors": True, "dtype": torch.float32},
        )
    if not hasattr(layers[0], "auto_model"):
        raise DialactError(f"{settings.base} has no transformer. Choose a model that has one.")
    return layers


def _outside(texts: Sequence[str], settings: LanguageSettings) -> tuple[Tokenizer, Outside]:
    trains_words = settings.freeze == "nothing"
    if settings.freeze != "all" and not (trains_words and settings.architecture == "nnlm"):
        raise DialactError(f'{settings.architecture} runs in TensorFlow, so needs freeze = "all"')
    words = list(count_tokens(texts, settings)) if trains_words else []
    tokenizer = tokenizer_for(words, settings)
    require("tensorflow", settings.architecture)
    saved = SavedModel(model_folder(settings.base, MARKER), tokenizer)
    return tokenizer, Outside(saved, len(SPECIAL) + len(words) if words else 0)
