"""The error that the statistics and models raise for input they cannot use."""


class InputError(ValueError):
    """The data cannot give a right answer. The message names the cause and the fix."""
