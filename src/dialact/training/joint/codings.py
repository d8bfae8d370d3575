"""What differs in training between the codings. `runtime.predict.CODINGS` has the rest."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from dialact.training.joint.loss import pooled_loss, tag_loss
from dialact.training.joint.model import JointModel, PaperModel


@dataclass(frozen=True)
class Learning:
    model: type[JointModel]
    loss: Callable[..., list[Tensor]]
    calibrated: bool = False  # where the acts' scores also cut, a temperature would move the cuts
    sees_boundaries: bool = False  # some windows show it the given segments
    whole_segments: bool = False  # windows are cut between segments, not at random
    words_as_written: bool = False  # a word vocabulary keeps capitals, and marks are tokens


LEARNING = {
    "pooled": Learning(JointModel, pooled_loss, calibrated=True, sees_boundaries=True),
    "tags": Learning(PaperModel, tag_loss, whole_segments=True, words_as_written=True),
}
