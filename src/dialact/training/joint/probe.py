"""Logistic regression on a fixed encoder's states: where a new head starts from.

From a random head, the first gradients would spoil what the encoder knows (Kumar et al. 2022).
"""

import torch
from torch import Tensor
from torch.nn import functional

_PENALTY = 0.3  # for states of unit length, each seen once


def fit_probe(states: Tensor, scores: Tensor, acts: Tensor, copies: int) -> tuple[Tensor, Tensor]:
    """What to add to the weights and biases that gave `scores`. Each segment has `copies` rows."""
    size, centre = scores.shape[1], states.mean(dim=0)
    length = (states - centre).square().sum(dim=1).mean().sqrt().clamp_min(1e-6)
    inputs = (states - centre) / length
    weights = inputs.new_zeros(size, inputs.shape[1], requires_grad=True)
    biases = inputs.new_zeros(size, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, biases], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = functional.cross_entropy(
            scores + inputs @ weights.T + biases, acts, reduction="sum"
        )
        total = total / copies + _PENALTY / 2 * (weights.square().sum() + biases.square().mean())
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)
    scaled = weights.detach() / length
    return scaled, biases.detach() - scaled @ centre
