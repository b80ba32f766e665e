"""The commands. Each has a module here with `run(args)`, imported only when it is asked for."""

import io
import os
import sys
from importlib import import_module

from tutor.cli.output import SPELL_OUT
from tutor.cli.parser import parse
from tutor.errors import TutorError


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        status: int = import_module(f"tutor.cli.{args.command}").run(args)
        sys.stdout.flush()
    except TutorError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or Python complains again as it exits
        return 0
    except KeyboardInterrupt:
        return 130
    return status
