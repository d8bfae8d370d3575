"""The summed loss of a batch, in our coding and in the paper's."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from dialact.runtime.predict import ACTS, END, INSIDE, TURN, WEIGHT
from dialact.text.tokens import Ints, Vocabulary
from dialact.training.joint.example import Example
from dialact.training.partial import IGNORED
from dialact.training.settings import JointSettings


class Chains:
    """Several examples' words end to end, and the acts that they make up."""

    def __init__(self, chains: Sequence[Ints], device: torch.device) -> None:
        self._sizes, self._device = list(map(len, chains)), device
        owners = np.arange(len(chains), dtype=np.int64).repeat(self._sizes)
        keys = (owners << 32) + np.concatenate(chains)
        _, self.firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        self.owners, self._numbers = owners[self.firsts], torch.as_tensor(numbers, device=device)

    def by_word(self, values: Sequence[float]) -> Tensor:
        """From one value for each example."""
        return torch.as_tensor(
            np.array(values, np.float32).repeat(self._sizes), device=self._device
        )

    def mean(self, values: Tensor, weight: Tensor) -> Tensor:
        """Each act's, with its words weighted just as the decoder weights them."""
        weights = weight.clamp(-30, 30).sigmoid()[:, None]
        rows = torch.cat([weights, values * weights], dim=1)
        sums = rows.new_zeros(len(self.firsts), rows.shape[1]).index_add(0, self._numbers, rows)
        return sums[:, 1:] / sums[:, :1]

    def pool(self, scores: Tensor) -> Tensor:
        """From one head's columns."""
        return self.mean(scores[:, ACTS:], scores[:, WEIGHT])


def at_words(values: Tensor, positions: Mapping[int, Ints]) -> Tensor:
    """From [windows, tokens, values], those at some windows' positions."""
    places = np.concatenate([own + row * values.shape[1] for row, own in positions.items()])
    return values.flatten(0, 1).index_select(0, torch.as_tensor(places, device=values.device))


def head_loss(words: Tensor, pooled: Tensor, acts: Tensor, ends: Tensor, weights: Tensor) -> Tensor:
    """For each act which one it is, and for each word, by its weight, whether an act ends."""
    boundaries = binary_cross_entropy_with_logits(words[:, END], ends, weights, reduction="sum")
    return cross_entropy(pooled, acts, reduction="sum") + boundaries


def pooled_loss(
    scores: Tensor,
    examples: Mapping[int, Example],
    heads: Sequence[slice],
    settings: JointSettings,
    vocabulary: Vocabulary,
) -> list[Tensor]:
    """For each head of a group. `examples` are that group's, by their rows in `scores`."""

    def tensor(values: object) -> Tensor:
        return torch.as_tensor(values, device=scores.device)

    batch, losses = list(examples.values()), []
    words = at_words(scores, {row: own.window.positions for row, own in examples.items()})
    chains = Chains([own.chains for own in batch], scores.device)
    acts, ends = np.concatenate([e.acts for e in batch]), np.concatenate([e.ends for e in batch])
    learned = chains.by_word([not (e.given or e.partial) for e in batch]) * settings.boundary_weight
    for number, head in enumerate(heads):
        pooled, tags = chains.pool(words[:, head]), acts[chains.firsts, number, None]
        chances = (tags == np.arange(pooled.shape[1])).astype(np.float32)
        if not number and (soft := [e.chances for e in batch if e.chances is not None]):
            chances[np.array([e.chances is not None for e in batch])[chains.owners]] = np.vstack(
                soft
            )
        wanted, partial = tensor(chances), np.array([e.partial for e in batch])[chains.owners]
        if not number and partial.any():  # this has the gradient of their summed probability's log
            shared = (pooled.detach() + wanted.log()).softmax(dim=1) * tensor(tags != IGNORED)
            wanted = shared.where(tensor(partial)[:, None], wanted)
        weights = learned * tensor(acts[:, number] != IGNORED)
        losses.append(head_loss(words[:, head], pooled, wanted, tensor(ends), weights))
    return losses


def tag_loss(
    scores: Tensor,
    examples: Mapping[int, Example],
    heads: Sequence[slice],
    settings: JointSettings,
    vocabulary: Vocabulary,
) -> list[Tensor]:
    """One tag a word. As in the paper's code, the TURN token is a class of its own."""
    losses = []
    for number, head in enumerate(heads):
        tags = np.full(scores.shape[:2], IGNORED)
        for row, example in examples.items():
            tags[row, np.flatnonzero(example.window.ids == vocabulary.turn)] = TURN
            acts = example.acts[:, number]
            own = np.where(example.ends, ACTS + acts, INSIDE)
            tags[row, example.window.positions] = np.where(acts == IGNORED, IGNORED, own)
        wanted = torch.as_tensor(tags, device=scores.device).flatten()
        odds = scores[..., head].flatten(0, 1)
        losses.append(cross_entropy(odds, wanted, ignore_index=IGNORED, reduction="sum"))
    return losses
