import ast
from graphlib import TopologicalSorter
from itertools import accumulate
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "xlgmm"
BELOW_ALL = {"advice", "errors", "memory", "progress", "package", "special"}
MAY_IMPORT = {
    "mixture": set(),
    "sheet": set(),
    "tables": set(),
    "layouts": {"mixture", "sheet"},
    "audit": {"mixture", "sheet"},
    "api": {"mixture", "sheet", "tables", "layouts", "audit"},
    "cli": {"api"},
    "browser": {"api", "layouts", "mixture", "sheet", "tables"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield f"{getattr(node, 'module', '')}.{alias.name}".strip(".")


def prefixes(name):
    return accumulate(name.split("."), "{}.{}".format)


def imported_layers(path):
    return {name.split(".")[1] for name in imported(path) if name.startswith("xlgmm.")}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    found = {name for path in (SOURCE / layer).rglob("*.py") for name in imported_layers(path)}
    assert layer in found
    assert found <= MAY_IMPORT[layer] | BELOW_ALL | {layer, "__version__"}


def test_no_two_modules_of_the_api_import_each_other():
    imports = {
        f"xlgmm.api.{path.stem}": {name for module in imported(path) for name in prefixes(module)}
        for path in (SOURCE / "api").glob("*.py")
    }
    assert "xlgmm.api.fields" in imports["xlgmm.api.results"]
    TopologicalSorter(imports).prepare()
