import pytest

from tests import fuzz


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_a_short_seeded_run_finds_no_fault(target, tmp_path):
    assert fuzz.run(target, range(100), tmp_path) == 100
