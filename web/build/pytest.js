// Runs pytest in Pyodide, whose NumPy has 32-bit integers and whose Python has no processes.
import { fileURLToPath } from "node:url";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/project", fileURLToPath(new URL("../..", import.meta.url)));
pyodide.globals.set("arguments", pyodide.toPy(process.argv.slice(2)));
process.exitCode = pyodide.runPython(`
import os, sys
os.chdir("/project")
sys.dont_write_bytecode = True
sys.path[:0] = ["/project", "/project/web/.wheels", "/project/web/.test-wheels"]
import pytest
options = ["--override-ini=addopts=", "--import-mode=importlib", "--capture=sys"]
plugins = ["-ptests.missing_libraries", "-pno:cacheprovider", "-pno:faulthandler"]
int(pytest.main([*options, *plugins, "--continue-on-collection-errors", *arguments]))
`);
