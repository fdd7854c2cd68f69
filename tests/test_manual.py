"""Every command and Python example in the README and docs/ runs, and every option is described."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from xlgmm.cli import COMMANDS, main, parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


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
    for example in examples_in(page):
        if isinstance(example, str):
            exec(example, {})
        else:
            finds_the_mistake = example[0] == "verify" and "examples" in " ".join(example)
            assert main(example) == int(finds_the_mistake), capsys.readouterr()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", text_of(path).lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_manual(command, capsys):
    with pytest.raises(SystemExit):
        parser().parse_args([command, "--help"])
    manual = "".join(map(text_of, PAGES))
    assert f"`xlgmm {command}" in text_of(ROOT / "docs" / "reference.md")
    options = set(re.findall(r"--[a-z]+", capsys.readouterr().out))
    assert [option for option in options if option not in manual] == []
