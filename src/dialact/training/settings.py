"""What a training run may vary. Each field is a key of a recipe; docs/settings.md explains them."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from dialact.core.errors import DialactError
from dialact.text.altered import ALTERED

Share = Annotated[float, Meta(ge=0, le=1)]
Most = Annotated[float, Meta(ge=0, le=0.9)]
Dropout = Annotated[float, Meta(ge=0, le=0.95)]
Weight = Annotated[float, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=0, le=2**31)]
Size = Annotated[int, Meta(ge=1, le=65_536)]
Units = Annotated[int, Meta(ge=2, le=8192)]
Words = Annotated[int, Meta(ge=5, le=10**7)]
Length = Annotated[int, Meta(ge=3, le=4096)]
Optimiser = Literal["adamw", "adam", "adagrad", "rmsprop"]
Freeze = Literal["nothing", "embeddings", "all"]

# These leave the weights as they are, so a run can resume after they change.
_APART_FROM_WEIGHTS = (
    "checkpoint_seconds",
    "overlap",
    "threshold",
    "pause_weight",
    "quantise",
    "memory",
    "scored",
)


@dataclass(frozen=True)
class Settings:
    """What every architecture has."""

    criteria: ClassVar[tuple[str, ...]]  # the validation scores that `select` may name

    architecture: str = "transformer"
    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 4
    seed: Count = 42
    batch: Size = 16
    optimiser: Optimiser = "adamw"
    learning_rate: Annotated[float, Meta(ge=1e-9, le=1)] = 2e-4
    head_rate: Annotated[float, Meta(ge=1e-3, le=1000)] = 5.0
    weight_decay: Share = 0.01
    clip: Annotated[float, Meta(ge=0, le=1000)] = 1.0
    schedule: Literal["linear", "constant", "plateau"] = "linear"
    warm_up: Most = 0.05
    decay_epochs: Count = 0
    validate_every: Count = 0
    select: str = "der"
    checkpoint_seconds: Count = 120
    quantise: bool = True
    scored: bool = True

    def __post_init__(self) -> None:
        if self.select not in self.criteria:
            raise DialactError(
                f"select is {self.select!r}. Choose from {', '.join(self.criteria)}."
            )

    def of_weights(self) -> dict[str, Any]:
        """The settings that the trained weights depend on."""
        return {k: value for k, value in asdict(self).items() if k not in _APART_FROM_WEIGHTS}


@dataclass(frozen=True)
class JointSettings(Settings):
    """A model that finds segments and labels them."""

    criteria = ("der", "dser", "macro_f1", "last")

    context: Literal["dialogue", "turn"] = "dialogue"
    coding: Literal["pooled", "tags"] = "pooled"
    text: Literal["original", "lower", "no-dashes"] = "original"
    single_tag: bool = False
    window: Annotated[int, Meta(ge=16, le=65_536)] = 128
    lower: Share = 0.4
    without_dashes: Share = 0.4
    altered: Share = 0.0
    alterations: tuple[str, ...] = ("recognised", "no-speakers", "typed")
    given_segments: Share = 0.1
    masked: Most = 0.0
    guess_weight: Weight = 0.0
    boundary_weight: Weight = 1.0
    matmul_precision: Literal["float", "int8"] = "float"
    pack: bool = False
    validation_words: Annotated[int, Meta(ge=1)] = 40_000
    data: tuple[Annotated[tuple[str, ...], Meta(min_length=1)], ...] = ()
    mix: tuple[tuple[str, Annotated[float, Meta(gt=0, lt=1000)]], ...] = ()
    teacher: str = ""
    unlabelled: tuple[tuple[str, Annotated[float, Meta(gt=0, lt=1e12)]], ...] = ()
    teacher_weight: Share = 0.0
    state_weight: Weight = 0.0
    keep_layers: Count = 0
    keep_units: Count = 0
    overlap: Most = 0.25
    threshold: Annotated[float, Meta(ge=0.01, le=0.99)] = 0.5
    pause_weight: Annotated[float, Meta(ge=0, le=10)] = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.single_tag and self.data:
            raise DialactError("single_tag makes one head, so cannot go with `data`")
        if self.data and not dict(self.mix).keys() <= {group[0] for group in self.data}:
            raise DialactError("with `data`, mix can only name the first folder of each group")
        if bool(self.teacher) != bool(self.unlabelled or self.teacher_weight):
            raise DialactError("teacher, and unlabelled or teacher_weight, need each other")
        if self.state_weight and not self.teacher_weight:
            raise DialactError("state_weight needs teacher_weight")
        if self.unlabelled and not (len(self.data[0]) == 1 if self.data else self.mix):
            raise DialactError("unlabelled needs mix, or `data` whose first group is one folder")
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
    whole_words: Annotated[int, Meta(ge=0, le=100_000)] = 500
    pieces: str = ""  # a file that lists those of the base's vocabulary to keep
    freeze: Literal["nothing", "embeddings"] = "nothing"


@dataclass(frozen=True)
class AdaptedSettings(JointSettings):
    base: str = ""  # a bundled model's name or a model folder, or else the default model
    boundaries: Literal["auto", "data", "base"] = "auto"
    freeze: Freeze = "embeddings"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coding != "pooled":
            raise DialactError("an adapted model keeps its base's coding, which is pooled")


@dataclass(frozen=True)
class XlnetSettings(TransformerSettings):
    overlap: Most = 0.0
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
    attention_span: Size = 256


@dataclass(frozen=True)
class BigruSettings(JointSettings):
    vocabulary: Words = 10_000
    dimension: Annotated[int, Meta(ge=1, le=8192)] = 200
    units: Units = 100
    weight_dropout: Dropout = 0.5


@dataclass(frozen=True)
class SentenceSettings(Settings):
    """A model that labels one given sentence."""

    criteria = ("accuracy", "loss")

    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 5
    batch: Size = 32
    optimiser: Optimiser = "adam"
    learning_rate: Annotated[float, Meta(ge=1e-9, le=1)] = 1e-3
    head_rate: Annotated[float, Meta(ge=1e-3, le=1000)] = 1.0
    weight_decay: Share = 0.0
    clip: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    select: str = "accuracy"
    quantise: bool = False
    cased: bool = False
    punctuation: bool = True
    length: Length = 40
    dense: Size = 128
    dropout: Dropout = 0.1
    crf: bool = False


@dataclass(frozen=True)
class WordSettings(SentenceSettings):
    """A sentence model that learns from word vectors."""

    vocabulary: Words = 10_000
    vectors: str = "random"
    dimension: Annotated[int, Meta(ge=0, le=8192)] = 0
    spread: Annotated[float, Meta(ge=0, le=10)] = 0.1
    units: Units = 64
    attention: Literal["none", "additive", "multiplicative"] = "none"


@dataclass(frozen=True)
class RecurrentSettings(WordSettings):
    units: Units = 256
    layers: Annotated[int, Meta(ge=1, le=8)] = 1
    bidirectional: bool = False
    pooling: Literal["max", "mean"] = "max"


@dataclass(frozen=True)
class LanguageSettings(SentenceSettings):
    """A sentence model on a pretrained language model."""

    cased: bool = True
    length: Length = 128
    dense: Size = 256
    base: str = ""
    freeze: Freeze = "all"
