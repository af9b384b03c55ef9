"""The error that a figure raises."""


class BadFigure(ValueError):
    """A figure cannot be drawn. The message names the key at fault, and `hint` says how to mend it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
