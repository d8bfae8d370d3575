"""Dropout that is cheap on a CPU, where drawing random numbers takes a seventh of a step."""

import torch
from torch import Tensor, nn

_OFFSETS = 2**20


class ReusedDropout(nn.Module):
    """Draws one long mask, and at each call uses a stretch of it from a random offset."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share
        self._mask = torch.empty(0)

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.share):
            return states
        return states * self.mask(states.shape).to(states.dtype)

    def mask(self, shape: torch.Size) -> Tensor:
        size = shape.numel()
        if len(self._mask) < size + _OFFSETS:
            # A longer mask from the same seed begins as the shorter did, so resuming is exact.
            noise = torch.rand(size + _OFFSETS, generator=torch.Generator().manual_seed(0))
            self._mask = (noise >= self.share) / (1 - self.share)
        offset = int(torch.randint(_OFFSETS, ()))
        return self._mask[offset : offset + size].view(shape)


def reuse_masks(model: nn.Module) -> None:
    """Replace the model's active dropout layers."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Dropout) and 0 < child.p < 1:
                setattr(parent, name, ReusedDropout(child.p))
