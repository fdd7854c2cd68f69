import errno
import os
import zipfile

import openpyxl
import pytest

import xlgmm
from xlgmm.errors import XlgmmError
from xlgmm.sheet.saving import save, save_beside

B = [1, 2, 3, 11, 12, 13]


@pytest.mark.parametrize("name", ["m.json", "p.png", "p.svg", "p.pdf"])
def test_our_own_file_is_replaced_until_someone_changes_it(tmp_path, name):
    path = tmp_path / name
    option = {"save" if name.endswith("json") else "plot": path}
    xlgmm.fit(B, k=1, **option)
    first = path.read_bytes()
    xlgmm.fit(B, k=2, **option)
    assert path.read_bytes() != first
    xlgmm.fit(B, k=1, **option)
    assert path.read_bytes() == first
    path.write_bytes(first[:20] + b" " + first[20:])
    with pytest.raises(XlgmmError, match="--force"):
        xlgmm.fit(B, k=2, **option)


def test_a_workbook_that_was_saved_again_is_kept_unless_forced(tmp_path):
    path = xlgmm.example(tmp_path / "book.xlsx").output
    xlgmm.example(path)
    assert zipfile.ZipFile(path).testzip() is None
    openpyxl.load_workbook(path).save(path)
    theirs = path.read_bytes()
    with pytest.raises(XlgmmError, match="may hold someone's work"):
        xlgmm.example(path)
    assert path.read_bytes() == theirs
    xlgmm.example(path, force=True)
    assert path.read_bytes() != theirs


def test_an_input_is_never_replaced_even_under_another_name(tmp_path):
    source, alias = tmp_path / "data.csv", tmp_path / "alias.csv"
    source.write_text("x")
    os.link(source, alias)
    with pytest.raises(XlgmmError, match="is the input"):
        save(b"y", alias, force=True, inputs=[source])


def test_a_workbook_that_is_open_in_excel_is_left_alone(tmp_path):
    path = xlgmm.example(tmp_path / "book.xlsx").output
    (tmp_path / "~$book.xlsx").touch()
    with pytest.raises(XlgmmError, match="open in Excel"):
        xlgmm.example(path)


@pytest.mark.parametrize(
    ("step", "failure", "raised", "message"),
    [
        ("fsync", OSError(errno.ENOSPC, "No space left on device"), XlgmmError, "free some space"),
        ("replace", PermissionError(errno.EACCES, "Access is denied"), XlgmmError, "open in Excel"),
        ("open", OSError(errno.EROFS, "Read-only file system"), XlgmmError, "another folder"),
        ("fsync", KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failed_save_loses_nothing(tmp_path, monkeypatch, step, failure, raised, message):
    def fail(*_):
        raise failure

    path = tmp_path / "table.csv"
    path.write_bytes(b"old")
    with monkeypatch.context() as patch, pytest.raises(raised, match=message):
        patch.setattr(os, step, fail)
        save(b"new", path, force=True)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [
        ("table.csv", b"old")
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "table.csv"
    path.touch(0o600)
    save(b"new", path, force=True)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_read_only_file_is_kept_though_it_is_ours(tmp_path):
    path = xlgmm.fit(B, k=1).save(tmp_path / "m.json")
    path.chmod(0o444)
    with pytest.raises(XlgmmError, match="read-only"):
        xlgmm.fit(B, k=2).save(path)
    assert xlgmm.load(path).mixture.k == 1


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
@pytest.mark.parametrize("name", ["loop.json", "loop.json/m.json"])
def test_a_link_that_loops(tmp_path, name):
    (tmp_path / "loop.json").symlink_to("loop.json")
    with pytest.raises(XlgmmError, match="leads back to itself"):
        xlgmm.fit(B, k=1, save=tmp_path / name)


def test_a_failed_save_leaves_no_claim_on_a_default_name(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(XlgmmError, match="free some space"):
        save_beside(b"new", tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())
