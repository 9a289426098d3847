"""The benchmark's workloads, exported by the real JAX with symbolic sizes."""

import pytest
from harness import applied
from harness.catalogue import workloads_of
from harness.exported import CONSTRAINTS, Exported, export
from harness.native import Native
from harness.timing import Contender, checked_jobs
from plait_command import BUILD, kernel_count, on_text, run

PLAIT = Native("Plait", BUILD / "bench", 1)
WORKLOADS = {name: one for name, one in workloads_of(PLAIT).items() if not one.is_backward}
APPLIED = [name for name in WORKLOADS if hasattr(applied, name)]
SIZES = [{"n": 1, "d": 1, "k": 1}, {"n": 3, "d": 17, "k": 2}, {"n": 301, "d": 130, "k": 33}]


@pytest.mark.parametrize("wide_integers", [False, True])
@pytest.mark.parametrize("name", [name for name in WORKLOADS if name not in APPLIED])
def test_an_export_is_right_at_each_size_and_fuses_as_its_cpp_form_does(name: str, wide_integers: bool) -> None:
    exported = export(WORKLOADS[name], wide_integers)
    for text in (exported, on_text("simplify", exported)):
        # tests/workloads.cpp holds each C++ form to one kernel.
        assert kernel_count(text) == 1
        for sizes in SIZES[1:] if name in CONSTRAINTS else SIZES:
            problem = WORKLOADS[name].problem(sizes)
            problem.check(run(text, problem.inputs))


@pytest.mark.parametrize("name", APPLIED)
def test_an_applied_workload_is_right_in_both_forms(name: str) -> None:
    workload = WORKLOADS[name]
    forms: list[Contender] = [PLAIT, Exported(Native("Loaded", BUILD / "bench", 1), export(workload))]
    for sizes in (workload.sizes("small"), SIZES[-1]):
        assert len(checked_jobs(forms, workload.problem(sizes))) == len(forms)
