"""A sentence classifier: any encoder, a two-layer head, and perhaps a CRF over the conversation."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.training.sentence.layers import initialise_as_keras
from dialact.training.settings import SentenceSettings


class SentenceModel(nn.Module):
    def __init__(self, encoder: nn.Module, width: int, acts: int, settings: SentenceSettings):
        super().__init__()
        self.encoder = encoder
        self.head = nn.Sequential(
            nn.Linear(width, settings.dense),
            nn.ReLU(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.dense, acts),
        )
        initialise_as_keras(self.head)
        # The score of each act (column) after each act (row).
        self.transitions = nn.Parameter(torch.zeros(acts, acts)) if settings.crf else None

    def forward(self, *inputs: Tensor) -> Tensor:
        scores: Tensor = self.head(self.encoder(*inputs))
        return scores

    def loss(self, scores: Tensor, acts: Tensor) -> Tensor:
        """The summed negative log-likelihood. For a CRF, the sentences follow one another."""
        if self.transitions is None:
            return functional.cross_entropy(scores, acts, reduction="sum")
        paths = scores[0]
        for row in scores[1:]:
            paths = row + (paths[:, None] + self.transitions).logsumexp(0)
        right = scores.gather(1, acts[:, None]).sum() + self.transitions[acts[:-1], acts[1:]].sum()
        return paths.logsumexp(0) - right
