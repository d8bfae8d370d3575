"""Opens a model's tokenizer with either generation of the `tokenizers` package.

Training uses version 0, which transformers requires. The base install may have version 1, in
which a tokenizer is compiled before it encodes, and takes its options with each call.
"""

from typing import Any

from tokenizers import Tokenizer

IS_VERSION_1 = hasattr(Tokenizer, "compile")


def open_tokenizer(stored: bytes) -> Any:
    """An object that encodes as a `Tokenizer` of version 0 does."""
    tokenizer = Tokenizer.from_str(stored.decode())
    return _Compiled(tokenizer) if IS_VERSION_1 else tokenizer


class _Compiled:
    """The part of version 0's interface that tagging uses."""

    def __init__(self, tokenizer: Any) -> None:
        self.encode_special_tokens = False
        self._compiled = tokenizer.compile()
        self._switched_off: dict[str, None] = {}

    def no_padding(self) -> None:
        self._switched_off["padding"] = None

    def no_truncation(self) -> None:
        self._switched_off["truncation"] = None

    def encode(self, text: str, add_special_tokens: bool = True) -> Any:
        return self._compiled.encode(
            text,
            add_special_tokens=add_special_tokens,
            encode_special_tokens=self.encode_special_tokens,
            **self._switched_off,
        )
