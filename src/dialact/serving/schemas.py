"""The bodies of requests and responses, from which OpenAPI is made."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt


class Turn(BaseModel):
    """Any other fields come back with its segments."""

    model_config = ConfigDict(allow_inf_nan=False, extra="allow")

    speaker: str | StrictInt
    text: str
    start: float | None = Field(None, description="Seconds")
    end: float | None = Field(None, description="Seconds")
    resumed: bool = Field(False, description="With keep_segments: continues an earlier turn")


_LANGUAGE = Field(None, description="Such as en; any tags it whatever the model knows")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tagset: str | None = Field(None, description="By default the model's first")
    keep_segments: bool = Field(False, description="Label each turn or row as one segment")
    words: bool = Field(False, description="Add each segment's words, with their times")
    links: bool = Field(False, description="Say what each response answers")
    language: str | None = _LANGUAGE


class TagRequest(Settings):
    turns: list[Turn] = Field(
        examples=[[{"speaker": "A", "text": "Are you coming?"}, {"speaker": "B", "text": "Yes."}]]
    )
    conversation: str = Field("conversation", description="The id to put in each record")


class Talk(BaseModel):
    """Any other fields, such as a condition, hold for all its turns."""

    model_config = ConfigDict(extra="allow")

    conversation: str = Field(description="Its id")
    turns: list[Turn]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    conversations: list[Talk] = Field(min_length=1)
    tagset: str | None = Field(None, description="By default the model's first")
    keep_segments: bool = Field(False, description="Label each turn as one segment")
    where: dict[str, list[str]] = Field({}, description="The values that a segment must have")
    language: str | None = _LANGUAGE


class FindRequest(Question):
    act: list[str] = []
    group: list[str] = []
    speaker: list[str] = []
    text: str | None = None
    unanswered: bool = False
    follow_ups: bool = False
    context: int = Field(1, ge=0, le=100)


class CompareRequest(Question):
    by: str = Field(description="speaker, or a field of the conversations or their turns")
    outcome: list[str] = Field([], description="By default all")
    per: Literal["turn", "segment", "words", "minute"] = "segment"


class Rows(BaseModel):
    rows: list[dict[str, Any]]


class Found(Rows):
    warnings: list[str]


class FileSettings(Settings):
    input_format: str | None = Field(None, description="By default found from name and content")
    column: list[str] = Field([], description="FIELD=NAME, for a table with unusual headers")
    tier: list[str] = Field([], description="An ELAN or Praat tier that holds speech")
    encoding: str | None = Field(None, description="Of a text file, such as windows-1250")
    voices: int | None = Field(None, description="How many people speak in a recording")
    ignore_checked: bool = Field(False, description="Also tag the segments that people checked")


class Word(BaseModel):
    text: str
    start: float | None
    end: float | None
    estimated: bool


class Segment(BaseModel):
    model_config = ConfigDict(extra="allow")

    conversation: str
    speaker: str
    text: str
    act: str
    act_name: str
    confidence: float | None
    start: float | None
    end: float | None
    resumed: bool
    act_group: str | None
    start_estimated: bool | None = None
    end_estimated: bool | None = None
    words: list[Word] | None = None
    tagset: str
    tagged_with: str = Field(description="The model's name")
    ends_message: bool | None = Field(None, description="Only in a chat")
    word_times: list[tuple[float | None, float | None]] | None = None
    word_estimates: str | None = None


class Segments(BaseModel):
    segments: list[Segment]


class FileSegments(Segments):
    warnings: list[str]


class Tag(BaseModel):
    tag: str
    name: str
    definition: str
    example: str
    group: str | None


class TagSet(BaseModel):
    name: str
    tags: list[Tag]


class TagSets(BaseModel):
    tagsets: list[TagSet] = Field(description="The first is the default")


class Problem(BaseModel):
    detail: str
