"""Run Backprop Tutor from a checkout. The first run installs what it needs into .venv."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python meets first
        sys.exit("Backprop Tutor needs Python 3.11 or newer.")

    from tutor.bootstrap import enter_venv

    enter_venv()

    from tutor.cli import main

    sys.exit(main())
