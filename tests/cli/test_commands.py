import json
import os
import subprocess
import sys

import pytest

import xlgmm
from xlgmm.cli import main

CLEAN = "id,v\n" + "".join(f"s{v},{v}\n" for v in (1, 2, 3, 11, 12, 13))
FIELDS = {
    "n",
    "k",
    "weights",
    "means",
    "sds",
    "log_likelihood",
    "bic",
    "aic",
    "converged",
    "cutoffs",
    "warnings",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.csv").write_text(CLEAN)
    return tmp_path


def as_json(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def run(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, **options)


@pytest.mark.parametrize("command", ["example", "fit b.csv -k 2", "build b.csv -k 2"])
def test_json_has_the_public_fields(capsys, command):
    printed = as_json(capsys, command)
    assert printed.keys() >= FIELDS
    assert printed["cutoffs"][0].keys() >= {"between", "rule", "value", "low", "high"}
    assert (printed["cutoffs"][0]["low"] is not None) == command.startswith("build")


def test_the_example_is_shown_beside_the_article(capsys, folder):
    assert main(["example"]) == 0
    printed = capsys.readouterr().out
    for figure in ("75.9%", "74.869%", "83.245%", "5.118825", "5.119033", "5.175836", "0.50047"):
        assert figure in printed
    assert (folder / "output" / "eight-point.xlsx").exists()


def test_save_predict_adapt_and_template(capsys, folder):
    as_json(capsys, "fit b.csv -k 2 --save m.json")
    predicted = as_json(capsys, "predict m.json b.csv")
    assert (predicted["counts"], predicted["rows"]["cluster"]) == ([3, 3], [1, 1, 1, 2, 2, 2])
    assert as_json(capsys, "adapt m.json b.csv")["means"] == pytest.approx([2, 12])
    as_json(capsys, "template -k 2 --rows 20 --log --counts")
    written = sorted(path.name for path in (folder / "output").iterdir())
    assert written == ["b-adapted.json", "b-predicted.csv", "template-k2.xlsx"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, "", "bad.csv"),
        (CLEAN, "-c weight", '"id"'),
        ("name\nann\nbob\n", "", "number"),
        ("v\n", "", ""),
        ("v\n4\n4\n4\n4\n", "", "4"),
        ("v\n1\n2\ninf\n9\n", "", "Row 4"),
        (CLEAN, "-k 7", "7"),
        (CLEAN, "-k 0", "k"),
        (CLEAN, "--cutoff middle", "bayes"),
        (CLEAN, "--covariance round", "spherical"),
        (CLEAN, "--init nowhere", "even"),
        (CLEAN, "--grey 2", "--grey"),
        (CLEAN, "--bootstrap -1", "--bootstrap"),
        (CLEAN, "--seed -1", "seed"),
        (CLEAN, "--spare 2000000", "1,000,000 rows"),
        (CLEAN, "-o out.csv", ".xlsx"),
        (CLEAN, "--plot out.jpg", ".png"),
        (CLEAN, "--save b.csv/m.json", "Cannot write"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_written(capsys, folder, content, options, message):
    if content:
        (folder / "bad.csv").write_text(content)
    before = set(folder.iterdir())
    assert main(["build", "bad.csv", *options.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert set(folder.iterdir()) == before


def test_ctrl_c_is_quiet(capsys, monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr(xlgmm, "fit", interrupt, raising=False)
    assert main(["fit", "b.csv"]) == 130
    assert capsys.readouterr().err == "xlgmm: Stopped.\n"


def test_standard_input_and_a_terminal_without_unicode():
    table = CLEAN.replace("id,v", "id,µg 値").encode()
    done = run(
        "-m",
        "xlgmm",
        "fit",
        "-",
        "-k",
        "2",
        input=table,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0
    assert done.stdout.decode("cp1252").startswith("µg ?: 2 clusters")


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("--help", "numpy"), ("fit b.csv", "scipy"), ("build b.csv", "pandas")],
)
def test_commands_load_only_what_they_need(command, unwanted):
    done = run("-X", "importtime", "-m", "xlgmm", *command.split(), text=True)
    assert done.returncode == 0
    assert unwanted not in [line.split("|")[-1].strip() for line in done.stderr.splitlines()]


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize(
    "command",
    [
        "build b.csv --spare 1000000000",
        "build b.csv --layout walkthrough --iterations 100000000",
        "fit b.csv -k 100000000",
        "fit b.csv --bootstrap 10000000000",
        "fit b.csv --starts 10000000000",
        "template -k 2 --rows 1000000000",
        "template -k 1000",
    ],
)
def test_past_a_limit_the_refusal_fits_under_caps_on_memory_and_time(command):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = run("-m", "xlgmm", *command.split(), preexec_fn=cap, text=True, env=one_thread)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "memory" not in done.stderr


@pytest.mark.parametrize("command", ["build {} -k 2", "predict m.json {}", "adapt m.json {}"])
def test_a_default_name_never_replaces_another_runs_result(capsys, folder, command):
    (folder / "other").mkdir()
    (folder / "other" / "b.csv").write_text(CLEAN.replace(",13", ",14"))
    as_json(capsys, "fit b.csv -k 2 --save m.json")
    first = folder / as_json(capsys, command.format("b.csv"))["output"]
    content = first.read_bytes()
    second = folder / as_json(capsys, command.format("other/b.csv"))["output"]
    assert (second.stem, first.read_bytes()) == (f"{first.stem}-2", content)
    assert folder / as_json(capsys, command.format("other/b.csv"))["output"] == second
    assert folder / as_json(capsys, command.format("other/b.csv --force"))["output"] == first
    assert first.read_bytes() == second.read_bytes()


def test_marked_copies_of_two_books_with_one_name_are_both_kept(capsys, folder, data_folder):
    for name in "clean", "short-range":
        (folder / "work.xlsx").write_bytes((data_folder / f"sheets/rows.{name}.xlsx").read_bytes())
        main(["verify", "work.xlsx", "--annotate", "marked/"])
    written = sorted(path.name for path in (folder / "marked").iterdir())
    assert written == ["work-checked-2.xlsx", "work-checked.xlsx"]
    assert "work-checked-2.xlsx" in capsys.readouterr().out


@pytest.mark.parametrize("options", ["-k 1", "-k 1 --by g", "-k 9", "-c none"])
def test_terminal_escapes_are_printed_as_text(capsys, folder, options):
    lines = "".join(f"\x1b[2J{v % 2},{v}\n" for v in (1, 2, 3, 11, 12, 13))
    (folder / "\x1b[31m.csv").write_text(f"g,v\x1b]0;title\x07\x9b\n{lines}", encoding="utf-8")
    main(["fit", "\x1b[31m.csv", *options.split()])
    printed = "".join(capsys.readouterr())
    assert printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is Linux's")
@pytest.mark.parametrize("command", ["fit b.csv", "fit b.csv --json", "predict m.json b.csv -o -"])
def test_a_full_disk_on_standard_output_gets_one_sentence(command):
    xlgmm.fit("b.csv", save="m.json")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        arguments = [sys.executable, "-m", "xlgmm", *command.split()]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr
