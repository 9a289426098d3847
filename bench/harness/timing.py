"""Interleaved rounds and their medians."""

import math
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from .formulas import Array
from .problem import Problem, WrongResultError, as_tuple

BATCH_SECONDS = 0.02
PAUSE_SECONDS = 0.01
MOST_PAUSES = 50
# A call this long is not changed by threads that were asleep, or by what was in the cache.
LONG_CALL_SECONDS = 0.1


class Job(Protocol):
    """A contender's work on one problem."""

    def run(self, calls: int) -> float:
        """Returns the seconds that all the calls took."""

    def results(self) -> Sequence[Array]:
        """Of one fresh call."""


class PythonJob:
    def __init__(self, call: Callable[[], Any], to_numpy: Callable[[Any], Array] = np.asarray) -> None:
        self._call = call
        self._to_numpy = to_numpy

    def run(self, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            self._call()
        return time.perf_counter() - start

    def results(self) -> Sequence[Array]:
        results = [self._to_numpy(result) for result in as_tuple(self._call())]
        assert all(result.flags.c_contiguous for result in results), "a peer returned a view in place of a copy"
        return results


class Contender(Protocol):
    name: str
    version: str

    def job(self, problem: Problem) -> Job | None:
        """None if it does not take part in this problem."""


def checked_jobs(contenders: Sequence[Contender], problem: Problem) -> dict[str, Job]:
    """The job of each contender that takes part. Raises unless all of them give the right results."""
    jobs = {}
    for contender in contenders:
        try:
            if job := contender.job(problem):
                problem.spoil_outputs()
                problem.check(job.results())
                jobs[contender.name] = job
        except WrongResultError as error:
            raise WrongResultError(f"{contender.name}, {problem.name}: {error}") from error
    return jobs


def wait_until_idle() -> None:
    """A contender's threads spin for a while after its last call, and would slow the next contender."""
    for _ in range(MOST_PAUSES):
        before = time.process_time()
        time.sleep(PAUSE_SECONDS)
        if time.process_time() - before < PAUSE_SECONDS / 10:
            return


def fastest_forms(seconds: Mapping[str, float]) -> dict[str, float]:
    """A contender that ran in several forms, such as "Eigen: one thread", gets the time of its fastest."""
    best: dict[str, float] = {}
    for label, taken in seconds.items():
        name = label.partition(":")[0]
        best[name] = min(taken, best.get(name, taken))
    return best


def rough_seconds(job: Job) -> float:
    calls = 1
    while (seconds := job.run(calls)) < BATCH_SECONDS / 4:
        calls *= 4
    return seconds / calls


def race(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """The median seconds a call of each job. Taking turns spreads the machine's moods over all of them."""
    rough = {name: rough_seconds(job) for name, job in jobs.items()}
    calls = {name: math.ceil(BATCH_SECONDS / seconds) for name, seconds in rough.items()}
    samples: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            wait_until_idle()
            if rough[name] < LONG_CALL_SECONDS:
                job.run(math.ceil(calls[name] / 4))  # wakes its threads and fills the cache
            samples[name].append(job.run(calls[name]) / calls[name])
    return {name: statistics.median(times) for name, times in samples.items()}
