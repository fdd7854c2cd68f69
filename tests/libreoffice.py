"""LibreOffice as the independent opinion on what a workbook calculates."""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

SOFFICE = shutil.which("soffice")

# Without the first setting LibreOffice keeps a file's stored results.
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Formula/Calculation">
<prop oor:name="UseThreadedCalculationForFormulaGroups" oor:op="fuse"><value>{}</value></prop>
</item></oor:items>
"""


def convert(paths, folder, to="xlsx", threaded=False, profile=None):
    """Recalculate every file in one LibreOffice run, and return the converted files."""
    with tempfile.TemporaryDirectory() as scratch:
        profile = Path(profile or scratch)
        (profile / "user").mkdir(parents=True, exist_ok=True)
        settings = SETTINGS.format(str(threaded).lower())
        (profile / "user" / "registrymodifications.xcu").write_text(settings)
        command = [SOFFICE, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--convert-to", to, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=900)
    return [Path(folder) / f"{Path(path).stem}.{to}" for path in paths]


@cache
def python_with_uno():
    """LibreOffice's bridge comes with the system's Python, or with one of its own."""
    beside = Path(SOFFICE).resolve().with_name("python") if SOFFICE else None
    for python in filter(None, (sys.executable, "/usr/bin/python3", beside)):
        importing = [python, "-c", "import uno"]
        if Path(python).exists() and not subprocess.call(importing, stderr=subprocess.DEVNULL):
            return python
    return None


class RunningOffice:
    """An open LibreOffice. Its methods are those of Session, in office_session.py.

    Nothing forces a recalculation, so cells change only as they would for someone at the keyboard.
    """

    def __init__(self, profile):
        script = Path(__file__).with_name("office_session.py")
        self._process = subprocess.Popen(
            [python_with_uno(), script, SOFFICE, Path(profile).as_uri()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __getattr__(self, method):
        def call(*arguments):
            print(
                json.dumps([method, arguments], default=str), file=self._process.stdin, flush=True
            )
            failure, result = json.loads(self._process.stdout.readline())
            assert not failure, failure
            return result

        return call

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=60)
