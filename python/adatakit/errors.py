"""What adatakit raises, and what it warns of."""

from typing import Any


class Error(Exception):
    """A refusal or a failure. Its message names the file, the element and the remedy.

    Branch on the class or on `code`, such as "repeated_names", and never on the words.
    """

    def __init__(self, message: str, code: str, file: str = "", element: str = "") -> None:
        Exception.__init__(self, message)
        self.code = code
        self.file = file
        self.element = element

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.code, self.file, self.element)


class UsageError(Error, ValueError):
    """The arguments are wrong, whatever the files hold."""


class DataError(Error, ValueError):
    """The data is sound, but does not allow the job."""


class FormatError(Error, ValueError):
    """A file is damaged, past a limit, or in a form that adata does not read."""


class FileError(Error, OSError):
    """The system refused a call, or another program is writing the file."""


class NotFoundError(FileError, FileNotFoundError):
    """A path does not exist."""


class ExistsError(FileError, FileExistsError):
    """The output is already there."""


class AdataWarning(UserWarning):
    """The result may not be what you expect."""


class LeftOutWarning(AdataWarning):
    """The result lacks something that the input has."""


_CLASSES: dict[str, type[Error]] = {
    "usage": UsageError,
    "not_found": NotFoundError,
    "exists": ExistsError,
    "internal": Error,
    **dict.fromkeys(["system", "locked", "changed"], FileError),
    **dict.fromkeys(["wrong_format", "damaged", "limit", "encoding", "unsupported"], FormatError),
}


def error_for(code: str, message: str, file: str = "", element: str = "") -> Error:
    return _CLASSES.get(code, DataError)(message, code, file, element)
