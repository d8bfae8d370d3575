"""The one exception that a user's mistake raises."""


class DialactError(Exception):
    """A problem that the user can mend. The message names the file, the place and the remedy."""
