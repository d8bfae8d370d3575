"""Parts of the command line that several commands share: actions, and `--set KEY=VALUE`."""

import tomllib
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any


def add_action(actions: Any, name: str, text: str) -> ArgumentParser:
    parser: ArgumentParser = actions.add_parser(
        name, help=text, description=text, allow_abbrev=False
    )
    parser.set_defaults(action=name)
    return parser


def add_set_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting as in a recipe, such as length=25 or vectors=glove; repeatable",
    )


def _setting(text: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise ArgumentTypeError("write it as KEY=VALUE, such as length=25")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value  # a word or a path needs no quotation marks
