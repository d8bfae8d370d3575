"""The summed loss of a batch, in our coding and in the paper's."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from dialact.runtime.predict import ACTS, END, INSIDE, TURN, WEIGHT
from dialact.text.tokens import Vocabulary
from dialact.training.joint.example import Example
from dialact.training.partial import IGNORED
from dialact.training.settings import JointSettings


def pooled_loss(
    scores: Tensor,
    batch: Sequence[Example],
    columns: Sequence[Sequence[slice]],
    settings: JointSettings,
    vocabulary: Vocabulary,
) -> Tensor:
    """For each word whether an act ends, and for each act which one it is.

    `columns` locates each group's heads in `scores`.
    """

    def tensor(values: object) -> Tensor:
        return torch.as_tensor(values, device=scores.device)

    total = scores.new_zeros(())
    for example, tokens in zip(batch, scores.unbind(), strict=True):
        words = tokens[tensor(example.window.positions)]
        heads = columns[example.group]
        for number, head in enumerate(heads):
            own = words[:, head]
            pooled, acts = by_act(own[:, ACTS:], own[:, WEIGHT], example)
            wanted = acts[:, number]
            if example.chances is not None and not number:
                wanted = tensor(example.chances[np.unique(example.chains)])
                if example.partial:  # this has the gradient of their summed probability's logarithm
                    wanted = (pooled.detach() + wanted.log()).softmax(dim=1) * (acts[:, :1] >= 0)
            loss = cross_entropy(pooled, wanted, reduction="sum")
            if example.ends is not None:
                known = example.acts[:, number] != IGNORED
                weights = None if known.all() else tensor(known).float()
                loss = loss + settings.boundary_weight * binary_cross_entropy_with_logits(
                    own[:, END], tensor(example.ends), weights, reduction="sum"
                )
            total = total + loss / len(heads)
    return total


def by_act(values: Tensor, weight: Tensor, example: Example) -> tuple[Tensor, Tensor]:
    """Words' values pooled over each act, just as the decoder pools them, and each head's tags."""
    chains, firsts = np.unique(example.chains, return_index=True)
    members = torch.as_tensor(chains[:, None] == example.chains, device=values.device)
    weights = members * weight.clamp(-30, 30).sigmoid()
    acts = torch.as_tensor(example.acts[firsts], device=values.device).long()
    return weights @ values / weights.sum(dim=1, keepdim=True), acts


def tag_loss(
    scores: Tensor,
    batch: Sequence[Example],
    columns: Sequence[Sequence[slice]],
    settings: JointSettings,
    vocabulary: Vocabulary,
) -> Tensor:
    """One tag a word. As in the paper's code, the TURN token is a class of its own."""
    total = scores.new_zeros(())
    for group in {example.group for example in batch}:
        for number, head in enumerate(columns[group]):
            tags = np.full(scores.shape[:2], IGNORED)
            for row, example in zip(tags, batch, strict=True):
                if example.group == group:
                    assert example.ends is not None
                    row[np.flatnonzero(example.window.ids == vocabulary.turn)] = TURN
                    acts = example.acts[:, number]
                    own = np.where(example.ends, ACTS + acts, INSIDE)
                    row[example.window.positions] = np.where(acts == IGNORED, IGNORED, own)
            wanted = torch.as_tensor(tags, device=scores.device).flatten()
            loss = cross_entropy(
                scores[..., head].flatten(0, 1), wanted, ignore_index=IGNORED, reduction="sum"
            )
            total = total + loss / len(columns[group])
    return total
