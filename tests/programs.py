import os

import pytest


def need(found, what):
    """Skip the test for want of another program, except in CI, which must have them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")
