"""The errors that users are meant to read."""


class PrunerError(Exception):
    """Bad input or a refusal. The message is one line that names the cause."""
