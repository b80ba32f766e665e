"""The one error that users are meant to read."""


class TutorError(Exception):
    """Bad input, told as file, place and cause."""

    def __init__(self, cause: str, place: str = "", file: object = "") -> None:
        super().__init__(cause)
        self.cause, self.place, self.file = cause, place, str(file)

    def in_file(self, file: object) -> "TutorError":
        """The same error, naming `file` unless it names one already."""
        return TutorError(self.cause, self.place, self.file or file)

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.place, self.cause) if part)
