"""Several short windows in one row of a batch, so that every step has the same full shape.

Each keeps its own positions and attends only to itself, so packing changes no score.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from dialact.text.tokens import Ints

Item = TypeVar("Item")

_UNSEEN = -1e4  # added to the attention odds of another window's tokens


class Tokenised(Protocol):
    @property
    def ids(self) -> Ints: ...

    @property
    def features(self) -> Ints: ...


class Packed(NamedTuple):
    """The first four are [rows, tokens]."""

    ids: Tensor
    features: Tensor
    positions: Tensor
    owners: Tensor  # each token's window, from 1; 0 for padding
    places: Tensor  # [windows, tokens]: where each window's tokens lie in the flattened rows

    @property
    def attention(self) -> Tensor:
        """[rows, tokens, tokens], to add to the attention odds."""
        return (self.owners[:, :, None] != self.owners[:, None]) * _UNSEEN

    def apart(self, values: Tensor) -> Tensor:
        """From [rows, tokens, values] to [windows, tokens, values]."""
        own = values.flatten(0, 1).index_select(0, self.places.flatten())
        return own.view(*self.places.shape, -1)


def fill_rows(items: Sequence[Item], size: Callable[[Item], int], width: int) -> list[list[Item]]:
    """The longest first, each into the fullest row that has room for it."""
    with_room: list[list[list[Item]]] = [[] for _ in range(width + 1)]
    for item in sorted(items, key=size, reverse=True):
        room = next((r for r in range(size(item), width) if with_room[r]), width)
        row = with_room[room].pop() if room < width else []
        with_room[room - size(item)].append([*row, item])
    return [row for rows in with_room for row in rows]


def pack(windows: Sequence[Tokenised], width: int, device: torch.device) -> Packed:
    """Lay the windows down in order, starting a new row whenever one does not fit."""
    starts, end = [], 0
    for window in windows:
        if (room := -end % width) < len(window.ids):
            end += room
        starts.append(end)
        end += len(window.ids)
    flat = np.zeros((4, end + -end % width), np.int64)
    for number, (start, window) in enumerate(zip(starts, windows, strict=True), 1):
        size = len(window.ids)
        row = flat[:, start : start + size]
        row[0], row[1], row[2], row[3] = window.ids, window.features, np.arange(size), number
    places = (np.array(starts)[:, None] + np.arange(width)).clip(max=end - 1)
    ids, features, positions, owners = torch.from_numpy(flat).to(device).view(4, -1, width)
    return Packed(ids, features, positions, owners, torch.from_numpy(places).to(device))
