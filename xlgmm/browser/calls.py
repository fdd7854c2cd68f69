"""From a call's name and arguments to its reply."""

import json
import traceback
from importlib import import_module
from typing import Any

from xlgmm import advice, progress
from xlgmm.browser.messages import message
from xlgmm.errors import XlgmmError

# Each module is imported on first use, so that the page is ready sooner.
_HOMES = {
    "explore": "exploring",
    "fit_file": "fit_files",
    "fit_figures": "fit_files",
    "score": "scoring",
    "score_file": "scoring",
    "check": "checking",
    "check_files": "checking",
    "cells": "sheet_view",
    "lesson": "learning",
    "lesson_file": "learning",
}


def reply_to(name: str, arguments: str, listener: progress.Listener) -> str:
    """The `answer`, or the `problem` that prevented one."""
    call = getattr(import_module(f"xlgmm.browser.{_HOMES[name]}"), name)
    with advice.listening(), progress.listening(listener):
        try:
            return json.dumps({"answer": call(**json.loads(arguments))}, allow_nan=False)
        except Exception as error:
            return json.dumps({"problem": message(_sentence(error))})


def _sentence(error: Any) -> str:
    if isinstance(error, XlgmmError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This needs more memory than the browser gives a page; use fewer rows."
    traceback.print_exception(error)
    return f"xlgmm failed on this input, through a fault of its own ({error!r})."
