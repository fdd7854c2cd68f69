"""Run xlgmm from this folder with nothing but Python 3.11 or newer.

    python run.py build faithful.csv -c waiting    any xlgmm command
    python run.py test                             the tests; further arguments go to pytest
    python run.py lint                             ruff and mypy

The first run makes a virtual environment in .venv and installs into it what is needed.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    requirements = (ROOT / "pyproject.toml").read_bytes()
    installed = ENVIRONMENT / f"installed-{extra}"
    if installed.exists() and installed.read_bytes() == requirements:
        return
    print("Setting up .venv; this happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{extra}]"]
    if subprocess.call(pip, stdout=sys.stderr):
        sys.exit("The installation failed; see pip's message above.")
    installed.write_bytes(requirements)


def module(*arguments: str, cwd: Path | None = None) -> int:
    return subprocess.call([PYTHON, "-m", *arguments], cwd=cwd)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("test")
        return module("pytest", "--numprocesses=auto", "--dist=worksteal", *arguments[1:], cwd=ROOT)
    if arguments == ["lint"]:
        install("lint")
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
        return max(module(*check, cwd=ROOT) for check in checks)
    install("plot")
    return module("xlgmm", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
