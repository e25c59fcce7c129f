"""Instruction counts by function."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, replace
from typing import Callable, Iterable, Iterator, NamedTuple, overload

from ._measurement import TaskSpec, plural

# CPython's lookups of a string in a dictionary, whose counts move with collisions of hashes.
NOISE = re.compile(r"\b(lookdict_(unicode|split)|_Py_dict_lookup|unicodekeys_lookup_(unicode|generic))")
# What differs between two builds of one function: the folders of its file, and a compiler's suffixes.
BUILD_DETAIL = re.compile(r"^[^:]*/|( \[clone [^]]*\]|\.(cold|(constprop|isra|part|lto_priv|llvm|cold)\.\d+))+$")

ROWS_AT_EACH_END = 9


class FunctionCount(NamedTuple):
    count: int  # type: ignore[assignment]
    function: str


@dataclass(frozen=True, repr=False)
class FunctionCounts:
    """A sequence of (count, "FILE:FUNCTION"), largest first, with arithmetic."""

    _data: tuple[FunctionCount, ...]
    inclusive: bool
    truncate_rows: bool = True
    _linewidth: int | None = None

    def __iter__(self) -> Iterator[FunctionCount]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    @overload
    def __getitem__(self, item: int) -> FunctionCount: ...
    @overload
    def __getitem__(self, item: slice) -> FunctionCounts: ...
    def __getitem__(self, item: int | slice) -> FunctionCount | FunctionCounts:
        if isinstance(item, slice):
            return FunctionCounts(self._data[item], self.inclusive, truncate_rows=False)
        return self._data[item]

    def __add__(self, other: FunctionCounts) -> FunctionCounts:
        if self.inclusive != other.inclusive:
            raise ValueError("inclusive and exclusive counts cannot be combined")
        return tally([*self, *other], self.inclusive)

    def __sub__(self, other: FunctionCounts) -> FunctionCounts:
        return self + other * -1

    def __mul__(self, other: float) -> FunctionCounts:
        return tally(((int(count * other), function) for count, function in self), self.inclusive)

    def transform(self, map_fn: Callable[[str], str]) -> FunctionCounts:
        """Renames each function. Those that get the same name are added up."""
        return tally(((count, map_fn(function)) for count, function in self), self.inclusive)

    def filter(self, filter_fn: Callable[[str], bool]) -> FunctionCounts:
        return FunctionCounts(tuple(row for row in self if filter_fn(row.function)), self.inclusive)

    def sum(self) -> int:
        return sum(count for count, _ in self)

    def denoise(self) -> FunctionCounts:
        """Drops the interpreter's lookups of names."""
        return self.filter(lambda function: not NOISE.search(function))

    def __repr__(self) -> str:
        digits = max((len(str(count)) for count, _ in self), default=0)
        room = max((self._linewidth or shutil.get_terminal_size().columns) - digits - 4, 40)
        lines = []
        for count, function in self:
            if len(function) > room:
                function = function[: (room - 5) // 2] + " ... " + function[-((room - 5) // 2) :]
            lines.append(f"  {count:>{digits}}  {function}")
        if self.truncate_rows and len(lines) > 2 * ROWS_AT_EACH_END:
            lines[ROWS_AT_EACH_END:-ROWS_AT_EACH_END] = ["...".rjust(digits + 2)]
        if not self.inclusive:
            lines += ["", f"Total: {self.sum()}"]
        return "\n".join([object.__repr__(self), *lines])


def tally(rows: Iterable[tuple[int, str]], inclusive: bool) -> FunctionCounts:
    """Adds up the counts of each function, and drops those that come to 0."""
    sums: dict[str, int] = {}
    for count, function in rows:
        sums[function] = sums.get(function, 0) + count
    kept = (FunctionCount(count, function) for function, count in sums.items() if count)
    return FunctionCounts(tuple(sorted(kept, reverse=True)), inclusive)


@dataclass(frozen=True, repr=False)
class CallgrindStats:
    """The instructions of a statement's loop, and of the same loop around an empty statement."""

    task_spec: TaskSpec
    number_per_run: int
    built_with_debug_symbols: bool
    baseline_inclusive_stats: FunctionCounts
    baseline_exclusive_stats: FunctionCounts
    stmt_inclusive_stats: FunctionCounts
    stmt_exclusive_stats: FunctionCounts
    stmt_callgrind_out: str | None

    def stats(self, inclusive: bool = False) -> FunctionCounts:
        """Returns each function's count, with the baseline subtracted."""
        if not inclusive:
            return self.stmt_exclusive_stats - self.baseline_exclusive_stats
        if self.stmt_exclusive_stats and not self.stmt_inclusive_stats:
            raise ValueError("there are no inclusive counts, as callgrind's records of the calls cannot be trusted")
        return self.stmt_inclusive_stats - self.baseline_inclusive_stats

    def counts(self, *, denoise: bool = False) -> int:
        """Returns the instructions of all iterations together, with the baseline subtracted."""
        return (self.stats().denoise() if denoise else self.stats()).sum()

    def delta(self, other: CallgrindStats, inclusive: bool = False) -> FunctionCounts:
        """Returns these counts minus the other's."""
        return self.stats(inclusive) - other.stats(inclusive)

    def as_standardized(self) -> CallgrindStats:
        """Names the functions as another build of the same code would name them too."""

        def strip(counts: FunctionCounts) -> FunctionCounts:
            return counts.transform(lambda function: BUILD_DETAIL.sub("", function))

        return replace(
            self,
            baseline_inclusive_stats=strip(self.baseline_inclusive_stats),
            baseline_exclusive_stats=strip(self.baseline_exclusive_stats),
            stmt_inclusive_stats=strip(self.stmt_inclusive_stats),
            stmt_exclusive_stats=strip(self.stmt_exclusive_stats),
            stmt_callgrind_out=None,
        )

    def __repr__(self) -> str:
        baseline = self.baseline_exclusive_stats
        lines = [
            object.__repr__(self),
            self.task_spec.summarize(),
            f"{'All':>30}{'Noisy symbols removed':>27}",
            f"    Instructions: {self.counts():>12}{self.counts(denoise=True):>27}",
            f"    Baseline:     {baseline.sum():>12}{baseline.denoise().sum():>27}" + "  (subtracted)" * bool(baseline),
            f"{plural(self.number_per_run, 'run')} per measurement, {plural(self.task_spec.num_threads, 'thread')}",
        ]
        if not self.built_with_debug_symbols:
            lines.append("Warning: much of this ran without debug symbols, so some functions and files have no names.")
        return "\n".join(lines)
