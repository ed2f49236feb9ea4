"""Finds the guardctl program."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

NAME = "guardctl.exe" if sys.platform == "win32" else "guardctl"


def program_path() -> str:
    """Return the guardctl that was installed with this package, or else that on PATH.

    Raises FileNotFoundError if there is neither.
    """
    for directory in script_directories():
        if os.path.isfile(directory / NAME):
            return str(directory / NAME)
    found = shutil.which(NAME)
    if found is None:
        raise FileNotFoundError("guardctl is neither with its package nor on PATH")
    return os.path.abspath(found)


def script_directories() -> Iterator[Path]:
    """List where an installer may have put the scripts of this copy of the package.

    They go by its own place, since the interpreter's may hold another version.
    """
    packages = Path(__file__).absolute().parent.parent
    if packages == Path(sysconfig.get_path("platlib")):
        yield Path(sysconfig.get_path("scripts"))
    if packages.name not in ("site-packages", "dist-packages"):
        yield packages / "bin"  # pip install --target
    elif sys.platform == "win32":
        yield packages.parent / "Scripts"  # --user
        yield packages.parent.parent / "Scripts"
    else:
        yield packages.parent.parent.parent / "bin"  # PREFIX/lib/python3.N
