"""LibreOffice as the independent opinion on what a workbook calculates."""

import shutil
import subprocess
import tempfile
from html import escape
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


def edit_by_hand(jobs, profile):
    """For each (source, target, statements): open, run the Basic on `book`, and save.

    Nothing forces a recalculation, so cells change only as they would for someone typing.
    """
    lines = [
        "Sub Main",
        "Dim hidden(0) As New com.sun.star.beans.PropertyValue",
        "Dim xlsx(0) As New com.sun.star.beans.PropertyValue",
        'hidden(0).Name = "Hidden" : hidden(0).Value = True',
        'xlsx(0).Name = "FilterName" : xlsx(0).Value = "Calc MS Excel 2007 XML"',
    ]
    for source, target, statements in jobs:
        lines += [
            f'book = StarDesktop.loadComponentFromURL("{source.as_uri()}", "_blank", 0, hidden())',
            statements,
            f'book.storeToURL("{target.as_uri()}", xlsx())',
            "book.close(True)",
        ]
    command = [SOFFICE, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*command, "--terminate_after_init"], check=True, capture_output=True)
    (profile / "user" / "basic" / "Standard" / "Module1.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
        'script:language="StarBasic">' + escape("\n".join([*lines, "End Sub"])) + "</script:module>"
    )
    macro = "macro:///Standard.Module1.Main"
    subprocess.run([*command, macro], check=True, capture_output=True, timeout=300)
