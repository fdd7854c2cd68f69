"""Files for the page to hand to the user. They are written just as the command writes them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from xlgmm.api.options import Target
from xlgmm.browser.messages import Json, message


@contextmanager
def scratch(source: str, ending: str) -> Iterator[Path]:
    """A place for a file that is named after another."""
    with TemporaryDirectory() as folder:
        yield Path(folder, Path(source).stem + ending)


def written(source: str, ending: str, content: bytes) -> Json:
    """With the seal by which xlgmm knows its own files."""
    with scratch(source, ending) as path:
        return download(Target.of(path, [path.suffix], force=False).write(content))


def download(path: Path, *remarks: str) -> Json:
    """The caller takes the file from its `path`, as JSON would need ten times its size in memory.

    A folder goes as a zip file. `remarks` are what the user should know about it.
    """
    if path.is_dir():
        path = Path(shutil.make_archive(str(path), "zip", path))
    kept = path.rename(Path(mkdtemp(), path.name))
    return {"name": path.name, "path": str(kept), "remarks": list(map(message, remarks))}
