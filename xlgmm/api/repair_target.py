"""Where a repaired copy goes. It carries no seal, as nothing but the repairs may change in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from xlgmm.api.options import DefaultName, FilePath
from xlgmm.errors import XlgmmError
from xlgmm.sheet.saving import check_target, replace_file


@dataclass(frozen=True)
class RepairTarget:
    path: Path
    force: bool
    inputs: Sequence[Path]
    may_be_numbered: bool

    @classmethod
    def of(
        cls, name: FilePath | DefaultName, force: bool, inputs: Sequence[Path]
    ) -> "RepairTarget":
        """Refuses what can be refused before the work."""
        path = name.path if isinstance(name, DefaultName) else Path(name)
        if path.suffix.lower() not in (".xlsx", ".xlsm"):
            raise XlgmmError(f"The repaired copy is a workbook: name it {path.stem}.xlsx.")
        may_be_numbered = isinstance(name, DefaultName) and not force
        check_target(path, force=True, inputs=() if may_be_numbered else inputs)
        return cls(path, force, inputs, may_be_numbered)

    def write(self, content: bytes) -> Path:
        path = self.path
        if self.may_be_numbered:
            names = (path.with_stem(path.stem + f"-{n}" * (n > 1)) for n in count(1))
            path = next(name for name in names if self._is_free(name, content))
        check_target(path, force=self.force, inputs=self.inputs, content=content)
        replace_file(content, path)
        return path

    def _is_free(self, path: Path, content: bytes) -> bool:
        if not path.exists():
            return True
        is_input = any(one.exists() and path.samefile(one) for one in self.inputs)
        return path.is_file() and not is_input and path.read_bytes() == content
