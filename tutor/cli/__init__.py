"""The commands. Each has a module here with `run(args)`, imported only when it is asked for."""

import errno
import io
import os
import sys
from importlib import import_module

from tutor.cli.output import SPELL_OUT, printable
from tutor.cli.parser import parse
from tutor.errors import TutorError
from tutor.i18n import _

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    try:
        try:
            args = parse(sys.argv[1:] if argv is None else argv)
            status: int = import_module(f"tutor.cli.{args.command}").run(args)
            return status
        finally:
            print(end="", flush=True)
    except TutorError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse(_("There is not enough memory for this."))
    except OSError as error:
        if error.errno not in (*_CLOSED_PIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        return 0 if error.errno in _CLOSED_PIPE else _refuse(_("The disk is full."))
    except KeyboardInterrupt:
        return 130


def _refuse(message: str) -> int:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)
    return 2
