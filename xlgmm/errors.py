"""The errors that xlgmm raises on purpose."""


class XlgmmError(ValueError):
    """Input that cannot be used. The message names the cause and says what to do."""
