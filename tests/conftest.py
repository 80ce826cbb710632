import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from fastaspect.io.formats import workbooks

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# Last on the path, so that an installed fastaspect wins over the sources beside the tests.
sys.path.append(str(Path(__file__).parent.parent))


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("FASTASPECT_DATA"):
        pytest.skip("FASTASPECT_DATA does not name the folder of real data")
    return Path(os.environ["FASTASPECT_DATA"]).resolve()


@pytest.fixture(params=["fastest", "avx2", "baseline"])
def simd(request, monkeypatch):
    """Runs a test on each build of the kernels."""
    if request.param != "fastest":
        monkeypatch.setenv("FASTASPECT_SIMD", request.param)


@pytest.fixture(scope="session", autouse=True)
def room_for_the_sanitiser():
    """AddressSanitizer reserves terabytes, which the limit on a workbook's reader forbids."""
    is_sanitised = "libasan" in os.environ.get("LD_PRELOAD", "")
    limit = 1 << 62 if is_sanitised else workbooks.MAX_MEMORY_BYTES
    with patch.object(workbooks, "MAX_MEMORY_BYTES", limit):
        yield
