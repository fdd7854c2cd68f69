import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "xlgmm"
BELOW_ALL = {"errors", "progress", "package"}
MAY_IMPORT = {
    "mixture": set(),
    "sheet": set(),
    "tables": set(),
    "layouts": {"mixture", "sheet"},
    "audit": {"mixture", "sheet"},
    "api": {"mixture", "sheet", "tables", "layouts", "audit"},
}


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if parts[0] == "xlgmm":
                    yield parts[1]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    found = {name for path in (SOURCE / layer).rglob("*.py") for name in imported_layers(path)}
    assert layer in found
    assert found <= MAY_IMPORT[layer] | BELOW_ALL | {layer}
