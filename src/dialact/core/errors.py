"""The one exception that a user's mistake raises, and the one way to warn of a doubt."""

import logging


class DialactError(Exception):
    """A problem that the user can mend. The message names the file, the place and the remedy.

    >>> try:
    ...     dialact.read("gone.csv")
    ... except dialact.DialactError as error:
    ...     print(error)
    gone.csv: no such file...
    """


def warn(message: str) -> None:
    logging.getLogger("dialact").warning("%s", message)
