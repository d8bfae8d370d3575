"""The scorer's two networks."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from dialact.analysis.roles import OPENING, Role
from dialact.analysis.scorer.passages import FEATURE_SIZES, WINDOW
from dialact.analysis.scorer.relations import OTHERS, REACH, SIZES, UNSEEN
from dialact.analysis.scorer.scores import RESPONSES, STANCES, VECTOR
from dialact.text.normalise import MARKS, Style
from dialact.text.tokens import Featuriser, Vocabulary
from dialact.training.joint.build import with_whole_words
from dialact.training.joint.model import JointModel, word_table
from dialact.training.pretrained import load_pretrained
from dialact.training.settings import Count, Settings, Share

_WIDTH, _NEVER = 96, -1e4
_SPECIAL = ("[PAD]", "[CLS]", "[SEP]", "[UNK]")


@dataclass(frozen=True)
class LinkSettings(Settings):
    criteria = ("loss",)

    base: str = ""
    revision: str = ""
    select: str = "loss"
    keep_layers: Count = 4
    pieces: Count = 10_000
    whole_words: Count = 200
    int8_products: bool = True
    # The shares of conversations that are altered in each way, and of questions that are cut off.
    lower: Share = 0.3
    untimed: Share = 0.4
    unread: Share = 0.1
    groups_alone: Share = 0.12
    spliced: Share = 0.1
    cropped: Share = 0.5
    mix: dict[str, float] | None = None  # the times that an epoch takes each source
    response: Share = 0.5
    unanswered: Share = 0.5
    follow_up: Share = 0.5


class Reader(JointModel):
    looks_ahead = False
    feature_sizes = FEATURE_SIZES


class Pairs(nn.Module):
    """Judges each act by the acts after it. Each of those is seen with all that came between."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.table = nn.LayerNorm(_WIDTH), nn.Embedding(sum(SIZES), _WIDTH)
        nn.init.normal_(self.table.weight, std=0.1)
        self.first, self.second = nn.Linear(3 * _WIDTH, _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH)
        self.of_pair = nn.Linear(_WIDTH, 1 + len(STANCES))
        self.of_act = nn.Sequential(
            nn.Linear(2 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, RESPONSES + 1)
        )
        self.earlier: Tensor
        self.register_buffer("earlier", torch.ones(REACH, REACH).tril(-1) / REACH**0.5)

    def forward(self, own: Tensor, later: Tensor, relations: Tensor) -> tuple[Tensor, ...]:
        """The outcomes' log probabilities, and the logits of stances and of a follow-up."""
        own, later, whose = self.norm(own), self.norm(later), relations[:, :, :1]
        asked = own[:, None].expand_as(later)
        pairs = self.first(torch.cat([asked, later, asked * later], dim=2))
        pairs = functional.gelu(pairs + self.table(relations).sum(dim=2)) * (whose != UNSEEN)
        pairs = pairs + functional.gelu(self.second(torch.cat([pairs, self.earlier @ pairs], 2)))
        of_pair = self.of_pair(pairs)
        of_act = self.of_act(torch.cat([own, (pairs * (whose != UNSEEN)).amax(dim=1)], dim=1))
        responses = of_pair[:, :, 0].masked_fill(whose[:, :, 0] != OTHERS, _NEVER)
        outcomes = torch.cat([of_act[:, :RESPONSES], responses], dim=1).log_softmax(dim=1)
        return outcomes, of_pair[:, :, 1:], of_act[:, RESPONSES]


class LinkModel(nn.Module):
    def __init__(self, settings: LinkSettings, words: Counter[str]) -> None:
        super().__init__()
        encoder, wrapper = load_pretrained(
            settings.base, WINDOW, True, families=("bert",), revision=settings.revision
        )
        del encoder.encoder.layer[settings.keep_layers :]
        encoder.config.num_hidden_layers = len(encoder.encoder.layer)
        self.tokenizer = _cut(encoder, wrapper, words, settings.pieces)
        vocabulary = Vocabulary(1, 2, 3, turn=self.tokenizer.get_vocab_size())
        spell = Featuriser(self.tokenizer, vocabulary, Style()).spell
        self.vocabulary = with_whole_words(encoder, vocabulary, spell, words, settings.whole_words)
        word_table(encoder).requires_grad_(False)
        self.encoder = encoder  # under this name, it learns more slowly than the rest
        self.reader, self.pairs = Reader(encoder, VECTOR + _WIDTH), Pairs()
        self.reader.start_marks([spell(mark)[0][-1] for mark in MARKS[1:]])
        # A cross-encoder has learned to match its first text with its second.
        asks, answers = encoder.embeddings.token_type_embeddings.weight.data
        for row, role in enumerate(Role, FEATURE_SIZES[0]):
            self.reader.features.data[row] = (answers - asks) * (role not in OPENING)


@torch.no_grad()
def _cut(encoder: Any, wrapper: Any, words: Counter[str], size: int) -> Tokenizer:
    """Keeps the alphabet, and the pieces that are commonest in `words` or in the base's own text.

    BERT lists its pieces by frequency, so that a piece's place stands for its uses there.
    """
    stored = json.loads(wrapper.backend_tokenizer.to_str())
    places: dict[str, int] = stored["model"]["vocab"]
    uses = Counter[str]()
    for word, times in words.items():
        uses.update(dict.fromkeys(wrapper.tokenize(word), times))
    letters = [p for p in places if len(p.removeprefix("##")) == 1 and p.isascii()]
    whole = (piece for piece in places if len(piece.removeprefix("##")) > 1 and piece[0] != "[")
    common = sorted(whole, key=lambda piece: -uses[piece] - len(places) / places[piece])
    kept = [*_SPECIAL, *letters, *common][:size]
    stored["model"]["vocab"] = {piece: at for at, piece in enumerate(kept)}
    stored |= {"added_tokens": [], "post_processor": None}
    rows = word_table(encoder)[[places[piece] for piece in kept]]
    encoder.resize_token_embeddings(len(kept), mean_resizing=False)
    word_table(encoder).copy_(rows)
    return Tokenizer.from_str(json.dumps(stored))
