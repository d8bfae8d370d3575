"""The joint loss: for each word whether an act ends, and for each act which one it is."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dialact.runtime.predict import ACTS, END, WEIGHT
from dialact.training.batches import Example


def joint_loss(
    scores: Tensor,
    batch: Sequence[Example],
    columns: Sequence[Sequence[slice]],
    boundary_weight: float,
) -> Tensor:
    """The summed loss of a batch. `columns` locates each group's heads in `scores`.

    Acts are pooled over their words just as the decoder pools them.
    """

    def tensor(values: object) -> Tensor:
        return torch.as_tensor(values, device=scores.device)

    total = scores.new_zeros(())
    for example, tokens in zip(batch, scores.unbind(), strict=True):
        words = tokens[tensor(example.window.positions)]
        chains, firsts = np.unique(example.chains, return_index=True)
        members = tensor(chains[:, None] == example.chains)
        heads = columns[example.group]
        for head, acts in zip(heads, example.acts[firsts].T, strict=True):
            own = words[:, head]
            weights = members * own[:, WEIGHT].clamp(-30, 30).sigmoid()
            pooled = weights @ own[:, ACTS:] / weights.sum(dim=1, keepdim=True)
            loss = functional.cross_entropy(pooled, tensor(acts).long(), reduction="sum")
            if example.ends is not None:
                loss = loss + boundary_weight * functional.binary_cross_entropy_with_logits(
                    own[:, END], tensor(example.ends).float(), reduction="sum"
                )
            total = total + loss / len(heads)
    return total
