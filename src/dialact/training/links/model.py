"""The scorer's two networks."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.analysis.roles import OPENING, Role
from dialact.analysis.scorer.passages import FEATURE_SIZES, WINDOW
from dialact.analysis.scorer.relations import OTHERS, REACH, SIZES, UNSEEN
from dialact.analysis.scorer.scores import RESPONSES, STANCES, VECTOR
from dialact.text.normalise import MARKS, Style
from dialact.text.tokens import Featuriser
from dialact.training.joint.build import own_tokens, with_whole_words
from dialact.training.joint.model import JointModel, word_table
from dialact.training.pretrained import load_pretrained
from dialact.training.settings import Count, Settings, Share

_WIDTH, _NEVER = 96, -1e4


@dataclass(frozen=True)
class LinkSettings(Settings):
    criteria = ("loss", "last")

    base: str = ""
    revision: str = ""
    select: str = "loss"
    keep_layers: Count = 0  # the first ones; 0 keeps all, as it does of the pieces
    keep_units: Count = 0
    pieces: Count = 0
    whole_words: Count = 200
    matmul_precision: Literal["float", "int8"] = "float"
    # The shares of conversations that are altered in each way, and of questions that are cut off.
    lower: Share = 0.3
    untimed: Share = 0.4
    unread: Share = 0.1
    groups_alone: Share = 0.12
    misattributed: Share = 0.06
    spliced: Share = 0.1
    cropped: Share = 0.5
    forms: Count = 0  # the ways in which each conversation is spliced and cut; 0 for ever new
    teacher: str = ""  # another scorer's folder
    teacher_weight: Share = 0.5
    state_weight: float = 0.2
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
    def __init__(self, settings: LinkSettings, words: Counter[str], on_cpu: bool) -> None:
        super().__init__()
        encoder, wrapper = load_pretrained(
            settings.base, WINDOW, on_cpu, families=("bert", "roberta"), revision=settings.revision
        )
        if settings.keep_layers:
            del encoder.encoder.layer[settings.keep_layers :]
            encoder.config.num_hidden_layers = len(encoder.encoder.layer)
        pieces = _commonest(wrapper, words)[: settings.pieces] if settings.pieces else ()
        self.tokenizer, vocabulary = own_tokens(encoder, wrapper, set(pieces))
        spell = Featuriser(self.tokenizer, vocabulary, Style()).spell
        self.vocabulary = with_whole_words(encoder, vocabulary, spell, words, settings.whole_words)
        word_table(encoder).requires_grad_(False)
        self.encoder = encoder  # under this name, it learns more slowly than the rest
        self.reader, self.pairs = Reader(encoder, VECTOR + _WIDTH), Pairs()
        self.state_map: nn.Module = nn.Identity()  # to a teacher's states, for training alone
        self.reader.start_marks([spell(mark)[0][-1] for mark in MARKS[1:]])
        # A cross-encoder has learned to match its first text with its second.
        kinds = encoder.embeddings.token_type_embeddings.weight.data
        for row, role in enumerate(Role, FEATURE_SIZES[0]):
            self.reader.features.data[row] = (kinds[-1] - kinds[0]) * (role not in OPENING)


def _commonest(wrapper: Any, words: Counter[str]) -> list[str]:
    """The alphabet, and then BERT's pieces by their uses in `words` and in the base's own text.

    It lists them by frequency, so that a piece's place stands for its uses there.
    """
    places, uses = wrapper.get_vocab(), Counter[str]()
    for word, times in words.items():
        uses.update(dict.fromkeys(wrapper.tokenize(word), times))
    letters = [p for p in places if len(p.removeprefix("##")) == 1 and p.isascii()]
    whole = (piece for piece in places if len(piece.removeprefix("##")) > 1 and piece[0] != "[")
    return letters + sorted(whole, key=lambda piece: -uses[piece] - len(places) / places[piece])
