"""LibreOffice as the independent opinion on what a workbook calculates."""

import shutil
import subprocess
import tempfile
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
