"""Reading and writing users' files, with failures told in plain words."""

import csv
import errno
import io
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from tutor import limits
from tutor.errors import TutorError
from tutor.i18n import _

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise TutorError(_("cannot be read ({why})").format(why=_reason(error)), file=path) from error
    if len(content) > limits.FILE_BYTES:
        cause = _("is larger than the limit of {size} MB").format(size=limits.FILE_BYTES // 1_000_000)
        raise TutorError(cause, file=path)
    return content


def read_text(path: Path) -> str:
    import chardet  # slow to import, and built-in lessons do not need it

    content = read_bytes(path)
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp1251"
    )["encoding"]
    try:
        return content.decode(encoding or "utf-8")
    except UnicodeError as error:
        raise TutorError(_("is not text in UTF-8, UTF-16 or a Windows code page"), file=path) from error


def write_file(path: Path, content: str | bytes) -> None:
    """Replace `path` in one move, so that a crash or a full disk leaves the old file whole."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise IsADirectoryError if target.is_dir() else OSError(_("it is not an ordinary file"))
        if target.exists() and not os.access(target, os.W_OK):  # replacing it would get round that
            raise PermissionError
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TutorError(_("cannot be written ({why})").format(why=_reason(error)), file=path) from error


def table_text(rows: Iterable[Iterable[object]], separator: str, decimal_comma: bool = False) -> str:
    """Rows for a spreadsheet, which must not take anybody's text for a formula. None is an empty cell."""

    def written(cell: object) -> object:
        if isinstance(cell, float):
            return repr(float(cell)).removesuffix(".0").replace(".", "," if decimal_comma else ".")
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(written, row) for row in rows)
    return text.getvalue()


def write_table(path: Path, rows: Iterable[Iterable[object]], decimal_comma: bool = False) -> None:
    """CSV that Excel opens: with a byte order mark, and with semicolons where commas mark decimals."""
    write_file(path, table_text(rows, ";" if decimal_comma else ",", decimal_comma).encode("utf-8-sig"))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TutorError(_("cannot be written ({why})").format(why=_reason(error)), file=path) from error


def _reason(error: OSError) -> str:
    match error:
        case FileNotFoundError():
            return _("there is no such file or folder")
        case IsADirectoryError():
            return _("it is a folder")
        case PermissionError():
            return _("permission is denied")
        case OSError(errno=errno.ENOSPC):
            return _("the disk is full")
    return error.strerror or str(error)
