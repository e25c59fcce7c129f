"""The Timer."""

from __future__ import annotations

import contextlib
import enum
import textwrap
import time
from typing import Any, Callable, Generator, List, Tuple, overload

from . import _binary, _cpp, _python
from ._counts import CallgrindStats, FunctionCounts, tally
from ._measurement import Measurement, TaskSpec

# A block of iterations lasts at least this many seconds, so that reading the clock costs next to nothing.
BLOCK = 0.001
MOST_ITERATIONS = 10**9

Callback = Callable[[int, float], object]
# Yields a number of iterations, with the seconds of one or more blocks of so many.
Blocks = Generator[Tuple[int, List[float]], None, None]


class Language(enum.Enum):
    PYTHON = 0
    CPP = 1


LANGUAGES = {"py": Language.PYTHON, "python": Language.PYTHON, "cpp": Language.CPP, "c++": Language.CPP}


def tidy(code: str) -> str:
    if not isinstance(code, str):
        raise ValueError(f"a statement and its setup must be strings, not a {type(code).__name__}")
    return textwrap.dedent(code).strip("\n").rstrip()


class Timer:
    """Times a statement in Python or C++, or counts its instructions.

    The setup runs before the statement, and is not measured. The global setup is C++ that stands outside any
    function. The label, sub-label, description and env place a measurement in the tables of Compare.
    """

    def __init__(
        self,
        stmt: str = "pass",
        setup: str = "pass",
        global_setup: str = "",
        timer: Callable[[], float] = _python.default_timer,
        globals: dict[str, Any] | None = None,
        label: str | None = None,
        sub_label: str | None = None,
        description: str | None = None,
        env: str | None = None,
        num_threads: int = 1,
        language: Language | str = Language.PYTHON,
    ) -> None:
        self._language = language if isinstance(language, Language) else LANGUAGES.get(language)
        if self._language is None:
            raise ValueError(f"the language {language!r} is not known: give 'python' or 'c++'")
        if self._language is Language.PYTHON and global_setup:
            raise ValueError("global_setup is for C++: in Python, put that code in setup")
        if self._language is Language.CPP:
            if globals or timer is not _python.default_timer:
                raise ValueError("globals and timer are for Python: in C++, define variables in setup")
            stmt, setup = ("" if code == "pass" else code for code in (stmt, setup))
        self._timer, self._globals = timer, dict(globals or {})
        labels = label, sub_label, description, env
        self._task_spec = TaskSpec(tidy(stmt), tidy(setup), tidy(global_setup), *labels, num_threads)

    def timeit(self, number: int = 1000000) -> Measurement:
        """Times one block of so many iterations, after a short warm-up."""
        check_positive("number", number)
        if self._language is Language.CPP:
            return self._until(lambda _: True, self._cpp_blocks(f"--number={number}", "--runs=1"), None)
        with _python.stopwatch(self._task_spec, self._globals, self._timer) as run:
            run(max(number // 100, 2))
            return Measurement(number, [run(number)], self._task_spec)

    def blocked_autorange(self, callback: Callback | None = None, min_run_time: float = 0.2) -> Measurement:
        """Times blocks until they add up to min_run_time seconds. The callback gets each one's number and seconds."""
        return self._until(lambda m: sum(m.raw_times) >= min_run_time, self._blocks(min_run_time), callback)

    def adaptive_autorange(
        self,
        threshold: float = 0.1,
        *,
        min_run_time: float = 0.01,
        max_run_time: float = 10.0,
        callback: Callback | None = None,
    ) -> Measurement:
        """Times blocks until their interquartile range is below threshold times their median, or time is up."""

        def is_enough(m: Measurement) -> bool:
            spent = sum(m.raw_times)
            steady = spent >= min_run_time and len(m.raw_times) > 3 and m.meets_confidence(threshold)
            return steady or spent >= max_run_time

        return self._until(is_enough, self._blocks(min_run_time), callback)

    def repeat(self, repeat: int = -1, number: int = -1) -> None:
        raise NotImplementedError("use Timer.blocked_autorange")

    def autorange(self, callback: Callback | None = None) -> None:
        raise NotImplementedError("use Timer.blocked_autorange")

    def _until(
        self, is_enough: Callable[[Measurement], bool], blocks: Blocks, callback: Callback | None
    ) -> Measurement:
        measurement = Measurement(1, [], self._task_spec)
        with contextlib.closing(blocks):
            for measurement.number_per_run, times in blocks:
                for seconds in times:
                    measurement.raw_times.append(seconds)
                    if callback:
                        callback(measurement.number_per_run, seconds)
                if is_enough(measurement):
                    break
        return measurement

    def _blocks(self, run_time: float) -> Blocks:
        return self._cpp_blocks() if self._language is Language.CPP else self._python_blocks(run_time)

    def _python_blocks(self, run_time: float) -> Blocks:
        with _python.stopwatch(self._task_spec, self._globals, self._timer) as run:
            run(1)  # the first call may be far slower than the rest
            number = 1
            while number < MOST_ITERATIONS:
                started = time.perf_counter()
                seconds = run(number)
                # The setup runs again for each block, and must not take most of the time.
                if seconds >= max(BLOCK, min(run_time / 10, (time.perf_counter() - started) / 2)):
                    break
                number *= 10
            while True:
                yield number, [run(number)]

    def _cpp_blocks(self, *flags: str) -> Blocks:
        while True:
            timing = _binary.measure("time", [*_cpp.flags(self._task_spec), "--clock=wall", *flags])["time"]
            number = timing["number"]
            # Blocks are timed whole, as in Python, so the cost of the empty loop goes back in.
            yield number, [(sample + timing.get("overhead", 0)) * number / 1e9 for sample in timing["samples"]]
            flags = (f"--number={number}",)

    @overload
    def collect_callgrind(
        self, number: int = ..., *, repeats: None = ..., collect_baseline: bool = ..., retain_out_file: bool = ...
    ) -> CallgrindStats: ...
    @overload
    def collect_callgrind(
        self, number: int = ..., *, repeats: int, collect_baseline: bool = ..., retain_out_file: bool = ...
    ) -> tuple[CallgrindStats, ...]: ...
    def collect_callgrind(
        self,
        number: int = 100,
        *,
        repeats: int | None = None,
        collect_baseline: bool = True,
        retain_out_file: bool = False,
    ) -> CallgrindStats | tuple[CallgrindStats, ...]:
        """Counts the instructions of so many iterations, in another process. With repeats, it returns a tuple."""
        check_positive("number", number)
        check_positive("repeats", 1 if repeats is None else repeats)
        flags = [f"--number={number}", *["--no-baseline"] * (not collect_baseline)]
        counted = tuple(self._count(flags, retain_out_file) for _ in range(repeats or 1))
        return counted[0] if repeats is None else counted

    def _count(self, flags: list[str], raw: bool = False) -> CallgrindStats:
        if self._language is Language.CPP:
            reply = _binary.measure("count", _cpp.flags(self._task_spec) + flags, raw)
        else:
            with _python.flags(self._task_spec, self._globals) as statement:
                reply = _binary.measure("count", statement + flags, raw)

        def counts(key: str, inclusive: bool) -> FunctionCounts:
            return tally(((row[1 + inclusive] or 0, row[0]) for row in reply[key] or ()), inclusive)

        return CallgrindStats(
            task_spec=self._task_spec,
            number_per_run=reply["number"],
            built_with_debug_symbols=reply["debug_symbols"],
            baseline_inclusive_stats=counts("baseline_rows", True),
            baseline_exclusive_stats=counts("baseline_rows", False),
            stmt_inclusive_stats=counts("gross_rows", True),
            stmt_exclusive_stats=counts("gross_rows", False),
            stmt_callgrind_out=reply["raw"] if raw else None,
        )


def check_positive(name: str, value: int) -> None:
    if not isinstance(value, int) or value < 1:
        raise ValueError(f"{name} must be a whole number, at least 1, not {value!r}")
