"""Run Backprop Tutor from a checkout. The first run installs what it needs into .venv."""

import sys

if __name__ == "__main__":
    from tutor.bootstrap import enter_venv

    enter_venv()

    from tutor.cli import main

    sys.exit(main())
