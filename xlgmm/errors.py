"""The errors that xlgmm raises on purpose, and users' text made fit for a message."""


class XlgmmError(ValueError):
    """Input that cannot be used. The message names the cause and says what to do."""


def printable(text: str) -> str:
    """The text on one line, with a space for each character that could drive a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
