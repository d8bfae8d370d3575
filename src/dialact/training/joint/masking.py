"""Hides some words in training and has the model guess them, so that it cannot learn by heart."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.text.tokens import Vocabulary


def choose_hidden(ids: Tensor, mask: Tensor | None, share: float, vocabulary: Vocabulary) -> Tensor:
    """Which tokens to hide: `share` of those that are text."""
    own = torch.tensor([vocabulary.first, vocabulary.last, vocabulary.turn], device=ids.device)
    hidden = (torch.rand(ids.shape, device=ids.device) < share) & ~torch.isin(ids, own)
    return hidden if mask is None else hidden & mask.bool()


def guessing_loss(guesses: Tensor, ids: Tensor, hidden: Tensor, words: nn.Module) -> Tensor:
    """The summed loss of picking each hidden token from among the batch's, by its embedding."""
    candidates, wanted, counts = ids.unique(return_inverse=True, return_counts=True)
    odds = guesses @ words(candidates).T + counts.log()
    return functional.cross_entropy(odds.float(), wanted[hidden], reduction="sum")
