"""What was measured, and the times that it took."""

from __future__ import annotations

import math
import statistics
import textwrap
from dataclasses import dataclass, fields
from typing import Any, Iterable

# The interquartile ranges, as parts of the median, from which a measurement is called noisy and very noisy.
NOISY, VERY_NOISY = 0.1, 0.25

UNITS = (("s", "second", 1.0), ("ms", "millisecond", 1e-3), ("us", "microsecond", 1e-6), ("ns", "nanosecond", 1e-9))


def unit_for(seconds: float) -> tuple[str, str, float]:
    """Returns the symbol, the name and the seconds of the unit in which a time is best read."""
    return next((unit for unit in UNITS if seconds >= unit[2]), UNITS[-1])


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class TaskSpec:
    """The arguments of a Timer that say what it measures."""

    stmt: str
    setup: str
    global_setup: str = ""
    label: str | None = None
    sub_label: str | None = None
    description: str | None = None
    env: str | None = None
    num_threads: int = 1

    @property
    def title(self) -> str:
        if self.label is None and "\n" in self.stmt:
            return (
                "stmt:" + (f" ({self.sub_label})" if self.sub_label else "") + "\n" + textwrap.indent(self.stmt, "  ")
            )
        return (self.stmt if self.label is None else self.label) + (f": {self.sub_label}" if self.sub_label else "")

    def setup_str(self) -> str:
        if self.setup in ("", "pass"):
            return ""
        return "setup:\n" + textwrap.indent(self.setup, "  ") if "\n" in self.setup else "setup: " + self.setup

    def summarize(self) -> str:
        parts = filter(None, (self.title, self.description, self.setup_str()))
        return "\n".join(part + "\n" * ("\n" in part) for part in parts)


@dataclass(repr=False)
class Measurement:
    """The seconds that some blocks of iterations took. The fields of its TaskSpec are its attributes too."""

    number_per_run: int
    raw_times: list[float]
    task_spec: TaskSpec
    metadata: dict[Any, Any] | None = None

    def __getattr__(self, name: str) -> Any:
        if any(field.name == name for field in fields(TaskSpec)):
            return getattr(self.task_spec, name)
        raise AttributeError(f"a Measurement has no attribute {name!r}")

    @property
    def times(self) -> list[float]:
        """The seconds of one iteration, in each block."""
        return [time / self.number_per_run for time in self.raw_times]

    @property
    def median(self) -> float:
        return statistics.median(self.times)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.times)

    def _quartiles(self) -> tuple[float, float]:
        if len(self.raw_times) == 1:
            return self.median, self.median
        first, _, third = statistics.quantiles(self.times, method="inclusive")
        return first, third

    @property
    def iqr(self) -> float:
        first, third = self._quartiles()
        return third - first

    @property
    def significant_figures(self) -> int:
        """How many digits of the median can be trusted, from 1 to 5, by the 90% interval of the middle half."""
        times = sorted(self.times)
        middle = times[len(times) // 4 : math.ceil(3 * len(times) / 4)]
        if len(middle) < 2 or self.median <= 0:
            return 1
        interval = 1.645 * statistics.stdev(middle) / math.sqrt(len(middle))
        return min(max(int(math.log10(self.median / interval)), 1), 5) if interval else 5

    def meets_confidence(self, threshold: float = NOISY) -> bool:
        return self.iqr < threshold * self.median

    @property
    def has_warnings(self) -> bool:
        return self.iqr > 0 and not self.meets_confidence()

    @property
    def title(self) -> str:
        return self.task_spec.title

    @property
    def env(self) -> str:
        return "Unspecified env" if self.task_spec.env is None else self.task_spec.env

    @property
    def as_row_name(self) -> str:
        return self.task_spec.sub_label or self.task_spec.stmt or "[Unknown]"

    def __repr__(self) -> str:
        unit, _, size = unit_for(self.median)
        blocks, (first, third) = len(self.raw_times), self._quartiles()
        lines = ["Median: " * (blocks > 1) + f"{self.median / size:.2f} {unit}"]
        if blocks >= 4:
            lines.append(f"IQR:    {self.iqr / size:.2f} {unit} ({first / size:.2f} to {third / size:.2f})")
        runs = plural(self.number_per_run, "run") + " per measurement" * (blocks > 1)
        lines.append(f"{plural(blocks, 'measurement')}, {runs}, {plural(self.task_spec.num_threads, 'thread')}")
        if self.has_warnings and self.median > 0:
            degree = "noisy" if self.meets_confidence(VERY_NOISY) else "very noisy"
            lines.append(f"WARNING: Interquartile range is {self.iqr / self.median:.1%} of the median: it is {degree}.")
        return "\n".join([object.__repr__(self), self.task_spec.summarize(), *("  " + line for line in lines)])

    @staticmethod
    def merge(measurements: Iterable[Measurement]) -> list[Measurement]:
        """Joins the measurements of each task into one, with one run in a block and no metadata."""
        times: dict[TaskSpec, list[float]] = {}
        for measurement in measurements:
            times.setdefault(measurement.task_spec, []).extend(measurement.times)
        return [Measurement(1, joined, task) for task, joined in times.items()]
