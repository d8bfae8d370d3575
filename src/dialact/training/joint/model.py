"""The joint model: an encoder, and a linear head for each tag set."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialact.text.tokens import FEATURE_SIZES
from dialact.training.joint.bigru import Bigru
from dialact.training.joint.longformer import Longformer
from dialact.training.joint.packing import Packed
from dialact.training.pretrained import first_position


class JointModel(nn.Module):
    """Scores every token for every head. `runtime.predict` explains a head's columns."""

    looks_ahead = True  # the head also reads the next token's state
    feature_sizes: tuple[int, ...] = FEATURE_SIZES
    feature_parts: Tensor

    def __init__(self, encoder: Any, columns: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.own_encoder = isinstance(encoder, Bigru | Longformer)
        width = encoder.width if self.own_encoder else encoder.config.hidden_size
        sizes = self.feature_sizes
        features = torch.zeros(sum(sizes), word_table(encoder).shape[1])
        self.features = nn.Parameter(features)
        self.head = nn.Linear(2 * width if self.looks_ahead else width, columns)
        self.width = width
        self.guesser: nn.Linear | None = None
        self.state_maps = nn.ModuleList()
        # Row f has a one for each part of the feature number f.
        parts = np.unravel_index(np.arange(np.prod(sizes)), sizes, order="F")
        ones = np.hstack([np.eye(n)[part] for n, part in zip(sizes, parts, strict=True)])
        self.register_buffer("feature_parts", torch.tensor(ones).float(), persistent=False)

    def start_marks(self, tokens: Sequence[int]) -> None:
        """Start each punctuation mark's feature from the embedding of its token."""
        self.features.data[1 : len(tokens) + 1] = word_table(self.encoder).data[list(tokens)] / 2

    def add_guesser(self) -> None:
        """A map from a state to a word's embedding, for training alone. It starts at zero."""
        self.guesser = nn.Linear(self.width, self.features.shape[1])
        for parameter in self.guesser.parameters():
            nn.init.zeros_(parameter)

    @property
    def matched_layers(self) -> tuple[int, int]:
        return matched_of(len(self.encoder.encoder.layer))

    def add_state_maps(self, width: int) -> None:
        """From those states to a teacher's, for training alone."""
        self.state_maps.extend(nn.Linear(self.width, width) for _ in self.matched_layers)

    @contextmanager
    def watched(self) -> Iterator[list[Tensor]]:
        """A list that gets the states of the matched layers."""
        states: list[Tensor] = []
        with ExitStack() as hooks:
            for layer in (self.encoder.encoder.layer[at] for at in self.matched_layers):
                hooks.enter_context(layer.register_forward_hook(lambda *a: states.append(a[-1])))
            yield states

    def feature_table(self) -> Tensor:
        """The embedding of every feature number: the sum of its parts'."""
        with torch.autocast(self.features.device.type, enabled=False):
            return self.feature_parts @ self.features

    def forward(self, ids: Tensor, features: Tensor, mask: Tensor | None = None) -> Tensor:
        return self.score(self.states(ids, features, mask))

    def states(self, ids: Tensor, features: Tensor, mask: Tensor | Packed | None) -> Any:
        embedded = self.embed(ids, features)
        if isinstance(mask, Packed):
            return self.encoder(
                inputs_embeds=embedded,
                attention_mask=mask.attention[:, None].to(embedded.dtype),
                position_ids=mask.positions + first_position(self.encoder),
            ).last_hidden_state
        if self.own_encoder:
            return self.encoder(embedded, mask)
        return self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state

    def embed(self, ids: Tensor, features: Tensor) -> Tensor:
        embedded: Tensor = self.encoder.get_input_embeddings()(ids)
        return embedded + nn.functional.embedding(features, self.feature_table())

    def head_input(self, states: Tensor) -> Tensor:
        if not self.looks_ahead:
            return states
        # Whether an act ends after a token shows as much in the next token as in this one.
        following = torch.cat([states[:, 1:], states[:, :1]], dim=1)
        return torch.cat([states, following], dim=-1)

    def score(self, states: Tensor) -> Tensor:
        scores: Tensor = self.head(self.head_input(states))
        return scores


class PaperModel(JointModel):
    """Żelasko et al.'s model. Its features stay zero, and it scores a token by its state alone."""

    looks_ahead = False

    def __init__(self, encoder: Any, columns: int) -> None:
        super().__init__(encoder, columns)
        self.features.requires_grad_(False)

    def start_marks(self, tokens: Sequence[int]) -> None:
        """Its marks are tokens."""


class WithMemory(nn.Module):
    """An XLNet model that also attends to its `size` latest states from earlier windows."""

    def __init__(self, model: JointModel, size: int) -> None:
        super().__init__()
        self.model = model
        self.layers, self.width = model.encoder.config.n_layer, model.encoder.config.d_model
        model.encoder.mem_len, model.encoder.reuse_len = size, None

    def forward(self, ids: Tensor, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One window. `memory` is [layers, tokens, width]."""
        output = self.model.encoder(
            inputs_embeds=self.model.embed(ids, features),
            mems=memory[:, :, None].unbind(),
            use_mems=True,
        )
        return self.model.score(output.last_hidden_state), torch.stack(output.mems)[:, :, 0]


def matched_of(layers: int) -> tuple[int, int]:
    """Where a student's states are matched to its teacher's: halfway, and at the end."""
    return (layers - 1) // 2, layers - 1


def word_table(encoder: Any) -> Tensor:
    table: Tensor = encoder.get_input_embeddings().weight
    return table
