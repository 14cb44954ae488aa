"""The one kind of failure that speaks to the user. Anything else is a crash, and speaks only to the log."""


class UserError(Exception):
    """An expected failure: `code` is stable for programs, `message` names the cause and the remedy."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
