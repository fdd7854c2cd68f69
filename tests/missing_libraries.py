"""A plugin for Pyodide, which lacks these libraries: only a test that uses one is skipped.

Otherwise one import would cost every test in its file.
"""

import os
import subprocess
import sys
from types import ModuleType

import pytest

MISSING = (
    *("pandas", "openxml_audit", "vl_convert", "scipy", "scipy.special", "scipy.stats"),
    *("sklearn", "sklearn.cluster", "sklearn.exceptions", "sklearn.mixture"),
)


class Missing(ModuleType):
    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return Warning if name.endswith("Warning") else Missing(f"{self.__name__}.{name}")

    def __call__(self, *_, **__):
        pytest.skip(f"Pyodide has no {self.__name__}", allow_module_level=True)


sys.modules.update({name: Missing(name) for name in MISSING})
subprocess.run, os.link = Missing("subprocess.run"), Missing("os.link")
