"""Run xlgmm from this folder with nothing but Python 3.11 or newer.

    python run.py build faithful.csv -c waiting    any xlgmm command
    python run.py page                             output/xlgmm.html; needs Node.js and npm
    python run.py test                             the tests; further arguments go to pytest
    python run.py test-pyodide tests/mixture       some of them, in the page's Python
    python run.py lint                             ruff and mypy, and the like for web/

The first run makes a virtual environment in .venv and installs into it what is needed.
"""

import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WEB = ROOT / "web"
PYODIDE_WHEELS = [
    "--platform=pyemscripten_2026_0_wasm32",
    "--python-version=3.14",
    "--ignore-requires-python",
]


def set_up(requirements: Path, record: Path, command: Sequence[str | Path]) -> None:
    """Run an installer, unless its record shows that it has met these requirements."""
    wanted = requirements.read_bytes()
    if record.exists() and record.read_bytes() == wanted:
        return
    print(f"Setting up {record.parent.relative_to(ROOT)}; this happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call(command, stdout=sys.stderr, cwd=requirements.parent):
        sys.exit("The installation failed; see the message above.")
    record.write_bytes(wanted)


def pip(*arguments: str) -> list[str | Path]:
    return [PYTHON, "-m", "pip", "--quiet", "install", *arguments]


def install(extra: str) -> None:
    command = pip("--editable", f"{ROOT}[{extra}]")
    set_up(ROOT / "pyproject.toml", ENVIRONMENT / f"installed-{extra}", command)


def npm(script: str, *arguments: str) -> int:
    if not (program := shutil.which("npm")):
        sys.exit("The page needs Node.js 20 or newer, with npm; install it, and run this again.")
    command = [program, "ci", "--ignore-scripts", "--loglevel=error"]
    set_up(WEB / "package-lock.json", WEB / "node_modules" / "installed", command)
    return subprocess.call([program, "run", "--silent", script, "--", *arguments], cwd=WEB)


def install_for_pyodide(name: str) -> None:
    """The wheels that web/NAME.txt lists, unpacked into web/.NAME."""
    options = ["--only-binary=:all:", "--no-compile", "--upgrade", f"--target=.{name}"]
    command = pip(*PYODIDE_WHEELS, *options, f"--requirement={name}.txt")
    set_up(WEB / f"{name}.txt", WEB / f".{name}" / "installed", command)


def build_page(output: str | Path = ROOT / "output" / "xlgmm.html") -> int:
    install_for_pyodide("wheels")
    return npm("build", str(Path(output).resolve()))


def test_in_pyodide(arguments: list[str]) -> int:
    install_for_pyodide("wheels")
    install_for_pyodide("test-wheels")
    return npm("pytest", *arguments)


def module(*arguments: str, cwd: Path | None = None) -> int:
    return subprocess.call([PYTHON, "-m", *arguments], cwd=cwd)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["page"]:
        return build_page(*arguments[1:2])
    if arguments[:1] == ["test-pyodide"]:
        return test_in_pyodide(arguments[1:])
    if arguments[:1] == ["test"]:
        install("test")
        return module("pytest", "--numprocesses=auto", "--dist=worksteal", *arguments[1:], cwd=ROOT)
    if arguments == ["lint"]:
        install("lint")
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
        return max(*(module(*check, cwd=ROOT) for check in checks), npm("lint"))
    install("plot")
    return module("xlgmm", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
