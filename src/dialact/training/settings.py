"""What a training run may vary. Each field is a key of a recipe; docs/training.md explains them."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from dialact.core.errors import DialactError
from dialact.text.altered import ALTERED
from dialact.text.conditions import FORMS

_RANGES = {
    "epochs": (1, 10_000),
    "seed": (0, 2**31),
    "window": (16, 65_536),
    "batch": (1, 65_536),
    "learning_rate": (1e-9, 1),
    "head_rate": (1e-3, 1000),
    "weight_decay": (0, 1),
    "clip": (0, 1000),
    "warm_up": (0, 0.9),
    "decay_epochs": (0, 10_000),
    "validate_every": (0, 2**31),
    "lower": (0, 1),
    "without_dashes": (0, 1),
    "given_segments": (0, 1),
    "altered": (0, 1),
    "masked": (0, 0.9),
    "guess_weight": (0, 100),
    "boundary_weight": (0, 100),
    "whole_words": (0, 100_000),
    "validation_words": (1, 2**31),
    "checkpoint_seconds": (0, 2**31),
    "teacher_weight": (0, 1),
    "keep_layers": (0, 1000),
    "keep_units": (0, 65_536),
    "pause_weight": (0, 10),
    "overlap": (0, 0.9),
    "threshold": (0.01, 0.99),
    "vocabulary": (5, 10**7),
    "length": (3, 4096),
    "dimension": (0, 8192),
    "spread": (0, 10),
    "units": (2, 8192),
    "layers": (1, 8),
    "dense": (1, 8192),
    "dropout": (0, 0.95),
    "weight_dropout": (0, 0.95),
    "attention_span": (1, 65_536),
}
_CHOICES = {
    "optimiser": ("adamw", "adam", "adagrad", "rmsprop"),
    "schedule": ("linear", "constant", "plateau"),
    "attention": ("none", "additive", "multiplicative"),
    "pooling": ("max", "mean"),
    "context": ("dialogue", "turn"),
    "coding": ("pooled", "tags"),
    "text": tuple(FORMS),
    "boundaries": ("auto", "data", "base"),
    "matmul_precision": ("float", "int8"),
    "freeze": ("nothing", "embeddings", "all"),
}
# Each setting's old spelling, which recipes and stored models may still use.
RENAMED = {"products": "matmul_precision"}
# These leave the weights as they are, so a run can resume after they change.
_APART_FROM_WEIGHTS = (
    "checkpoint_seconds",
    "overlap",
    "threshold",
    "pause_weight",
    "quantise",
    "memory",
)


@dataclass(frozen=True)
class Settings:
    """What every architecture has."""

    criteria: ClassVar[tuple[str, ...]]  # the validation scores that `select` may name

    architecture: str = "transformer"
    epochs: int = 4
    seed: int = 42
    batch: int = 16
    optimiser: str = "adamw"
    learning_rate: float = 2e-4
    head_rate: float = 5.0
    weight_decay: float = 0.01
    clip: float = 1.0
    schedule: str = "linear"
    warm_up: float = 0.05
    decay_epochs: int = 0
    validate_every: int = 0
    select: str = "der"
    checkpoint_seconds: int = 120
    quantise: bool = True

    def __post_init__(self) -> None:
        choices = _CHOICES | {"select": self.criteria}
        for name, value in vars(self).items():
            least, most = _RANGES.get(name, (None, None))
            if least is not None and not least <= value <= most:
                raise DialactError(f"{name} is {value}, but must be from {least} to {most}")
            if name in choices and value not in choices[name]:
                raise DialactError(f"{name} is {value!r}. Choose from {', '.join(choices[name])}.")

    def of_weights(self) -> dict[str, Any]:
        """The settings that the trained weights depend on."""
        return {k: value for k, value in asdict(self).items() if k not in _APART_FROM_WEIGHTS}


@dataclass(frozen=True)
class JointSettings(Settings):
    """A model that finds segments and labels them."""

    criteria = ("der", "dser", "macro_f1", "last")

    context: str = "dialogue"
    coding: str = "pooled"
    text: str = "original"
    single_tag: bool = False
    window: int = 128
    lower: float = 0.4
    without_dashes: float = 0.4
    altered: float = 0.0
    alterations: tuple[str, ...] = ("recognised", "no-speakers", "typed")
    given_segments: float = 0.1
    masked: float = 0.0
    guess_weight: float = 0.0
    boundary_weight: float = 1.0
    matmul_precision: str = "float"
    pack: bool = False
    validation_words: int = 40_000
    data: tuple[tuple[str, ...], ...] = ()
    mix: tuple[tuple[str, float], ...] = ()
    teacher: str = ""
    unlabelled: tuple[tuple[str, float], ...] = ()
    teacher_weight: float = 0.0
    keep_layers: int = 0
    keep_units: int = 0
    overlap: float = 0.25
    threshold: float = 0.5
    pause_weight: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.single_tag and self.data:
            raise DialactError("single_tag makes one head, so cannot go with `data`")
        if self.data and not dict(self.mix).keys() <= {group[0] for group in self.data}:
            raise DialactError("with `data`, mix can only name the first folder of each group")
        if bool(self.teacher) != bool(self.unlabelled or self.teacher_weight):
            raise DialactError("teacher, and unlabelled or teacher_weight, need each other")
        if self.unlabelled and (self.data or not self.mix):
            raise DialactError("unlabelled needs mix for the labelled data, without `data`")
        if self.pause_weight and self.coding != "pooled":
            raise DialactError("pause_weight needs the coding pooled")
        if self.teacher and (self.coding != "pooled" or self.single_tag):
            raise DialactError("a teacher needs the coding pooled, without single_tag")
        if not self.alterations or not set(self.alterations) <= ALTERED.keys():
            raise DialactError(f"alterations must list some of {', '.join(ALTERED)}")
        if self.guess_weight and not self.masked:
            raise DialactError("guess_weight needs words to guess. Set masked, such as to 0.1.")


@dataclass(frozen=True)
class TransformerSettings(JointSettings):
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str = ""  # of the base on the hub
    pretrained: bool = True
    whole_words: int = 500


@dataclass(frozen=True)
class AdaptedSettings(JointSettings):
    base: str = ""  # a bundled model's name or a model folder, or else the default model
    boundaries: str = "auto"
    freeze: str = "embeddings"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coding != "pooled":
            raise DialactError("an adapted model keeps its base's coding, which is pooled")


@dataclass(frozen=True)
class XlnetSettings(TransformerSettings):
    overlap: float = 0.0
    memory: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.remembers and self.overlap:
            raise DialactError("with memory, windows lie end to end. Set overlap = 0.")

    @property
    def remembers(self) -> bool:
        return self.memory and self.context == "dialogue"


@dataclass(frozen=True)
class LongformerSettings(TransformerSettings):
    attention_span: int = 256


@dataclass(frozen=True)
class BigruSettings(JointSettings):
    vocabulary: int = 10_000
    dimension: int = 200
    units: int = 100
    weight_dropout: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.dimension:
            raise DialactError("dimension is 0, but bigru needs at least 1")


@dataclass(frozen=True)
class SentenceSettings(Settings):
    """A model that labels one given sentence."""

    criteria = ("accuracy", "loss")

    epochs: int = 5
    batch: int = 32
    optimiser: str = "adam"
    learning_rate: float = 1e-3
    head_rate: float = 1.0
    weight_decay: float = 0.0
    clip: float = 0.0
    select: str = "accuracy"
    quantise: bool = False
    cased: bool = False
    punctuation: bool = True
    length: int = 40
    dense: int = 128
    dropout: float = 0.1
    crf: bool = False


@dataclass(frozen=True)
class WordSettings(SentenceSettings):
    """A sentence model that learns from word vectors."""

    vocabulary: int = 10_000
    vectors: str = "random"
    dimension: int = 0
    spread: float = 0.1
    units: int = 64
    attention: str = "none"


@dataclass(frozen=True)
class RecurrentSettings(WordSettings):
    units: int = 256
    layers: int = 1
    bidirectional: bool = False
    pooling: str = "max"


@dataclass(frozen=True)
class LanguageSettings(SentenceSettings):
    """A sentence model on a pretrained language model."""

    cased: bool = True
    length: int = 128
    dense: int = 256
    base: str = ""
    freeze: str = "all"
