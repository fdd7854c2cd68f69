"""The manual's examples run and print what it quotes, and it describes every option and warning."""

import re
import shlex
import shutil
from pathlib import Path
from typing import get_args

import pytest

from xlgmm.cli import COMMANDS, main, parser
from xlgmm.mixture.doubt import DoubtKind

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LINKING = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples" / "README.md"]


def text_of(page):
    return page.read_text(encoding="utf-8")


def links_in(page):
    """Each link or picture, as its file and the heading that it names, if any."""
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', text_of(page))
    return [((page.parent / to).resolve() if to else page, heading) for to, heading in links]


def examples_in(page):
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text_of(page), re.DOTALL):
        if language == "python":
            yield code
        for line in code.splitlines() if language == "sh" else []:
            words = shlex.split(line.replace("python run.py", "xlgmm"), comments=True)
            if words[:1] == ["xlgmm"] and words[1] not in ("test", "test-pyodide", "lint", "page"):
                yield words[1:]


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples_in(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copy(ROOT / "faithful.csv", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "output").mkdir()
    shutil.copy(ROOT / "output" / "eight-point.xlsx", tmp_path / "output")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for example in examples_in(page):
        if isinstance(example, str):
            exec(example, {})
        else:
            finds_the_mistake = example[0] == "verify" and "examples" in " ".join(example)
            assert main(example) == int(finds_the_mistake), capsys.readouterr()
        printed += capsys.readouterr().out
    for quoted in re.findall(r"```output\n(.*?)```", text_of(page), re.DOTALL):
        for line in quoted.splitlines():
            assert " ".join(line.split()) in " ".join(printed.split())


@pytest.mark.parametrize("page", LINKING, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, heading in links_in(page):
        assert path.exists(), path
        if heading:
            headings = re.findall(r"^#+ (.*)", text_of(path).lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in links_in(page)}
    assert {path.resolve() for path in (ROOT / "docs").rglob("*.*")} <= linked


def test_every_warning_is_explained():
    explained = text_of(ROOT / "docs" / "warnings.md")
    assert [kind for kind in get_args(DoubtKind) if f"`{kind}`" not in explained] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_manual(command, capsys):
    with pytest.raises(SystemExit):
        parser().parse_args([command, "--help"])
    manual = "".join(map(text_of, PAGES))
    assert f"`xlgmm {command}" in text_of(ROOT / "docs" / "reference.md")
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out))
    assert [option for option in options if option not in manual] == []
