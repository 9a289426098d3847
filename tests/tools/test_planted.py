"""The planted faults keep up with the sources that they change."""

import pytest

from devtool import hunt_faults
from devtool.sources import read, sources_of


@pytest.mark.parametrize("fault", hunt_faults.planted(), ids=lambda fault: fault.name)
def test_a_fault_has_one_place_and_only_quick_tests(fault: hunt_faults.Fault) -> None:
    assert read(fault.file).count(fault.sound) == 1
    assert set(fault.tests) <= set(sources_of("tests"))
