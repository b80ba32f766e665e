"""First-run set-up for a checkout, shared by main.py and tests/run.py. It uses the standard library alone."""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from tutor.i18n import _

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
QT_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1 fonts-dejavu-core",
    "libglib-2.0.so.0": "libglib2.0-0",
}
X11_PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def venv_python(venv: Path = VENV, platform: str = sys.platform) -> Path:
    return venv / "Scripts" / "python.exe" if platform == "win32" else venv / "bin" / "python"


def enter_venv(*, dev: bool = False) -> None:
    """Install what is missing into .venv, and carry on with the same command inside it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    _install(project["dependencies"])
    if dev:
        _install(project["optional-dependencies"]["dev"])
    if Path(sys.prefix).resolve() != VENV.resolve():
        command = [str(venv_python()), *sys.argv]
        if sys.platform == "win32":  # exec there neither waits nor quotes spaces
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)


def _install(requirements: list[str]) -> None:
    stamp = VENV / f"installed-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:12]}"
    if stamp.exists() and venv_python().exists():
        return
    print(_("Installing packages into {folder}. This happens once.").format(folder=VENV), file=sys.stderr)
    pip = [str(venv_python()), "-m", "pip", "install", "--disable-pip-version-check", *requirements]
    for command in ([sys.executable, "-m", "venv", str(VENV)], pip)[any(VENV.glob("installed-*")) :]:
        if subprocess.call(command, stdout=sys.stderr):  # standard output may be a script's JSON
            shown = " ".join(command[:4])
            sys.exit(_("Set-up failed at “{command}”. See the messages above.").format(command=shown))
    stamp.touch()


def missing_packages(libraries: dict[str, str]) -> list[str]:
    """The Debian packages of those libraries that this Linux machine cannot load."""
    missing = []
    for library, packages in libraries.items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing += packages.split()
    return missing


def install_advice(packages: list[str]) -> str:
    command = "sudo apt-get install " + " ".join(packages)
    return _("Qt needs some system libraries. On Debian or Ubuntu, run:\n  {command}").format(command=command)


def install_packages(packages: list[str]) -> bool:
    """Install Debian packages where that needs no password."""
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not all(map(shutil.which, ["apt-get", *as_root[:1]])):
        return False
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])
    return subprocess.call([*apt, "install", "-y", "--no-install-recommends", *packages]) == 0
