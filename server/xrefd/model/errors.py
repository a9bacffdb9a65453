"""The exceptions that cross layers."""


class UserError(Exception):
    """Bad input. The message is one line that names the cause."""


class Cancelled(Exception):
    """The asker no longer wants the answer."""
