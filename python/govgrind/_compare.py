"""Tables of measurements."""

from __future__ import annotations

import math
from typing import Iterable

from ._measurement import Measurement, unit_for

# The style of a time that is at most so many times the best, and of one that is at least so many.
GOOD = ((1.01, "\033[1;92m"), (1.1, "\033[1;34m"))
BAD = ((5, "\033[1;31m"), (2, "\033[2;91m"))
PLAIN = "\033[0m"


class Compare:
    """Shows a table for each label, with a row for each sub-label or statement, and a column for each description."""

    def __init__(self, results: Iterable[Measurement]) -> None:
        self._results: list[Measurement] = []
        self._trims = self._colours = self._rowwise = self._warns = False
        self.extend_results(results)

    def extend_results(self, results: Iterable[Measurement]) -> None:
        for result in results:
            if not isinstance(result, Measurement):
                raise ValueError(f"Compare takes Measurements, not a {type(result).__name__}")
            self._results.append(result)

    def trim_significant_figures(self) -> None:
        self._trims = True

    def colorize(self, rowwise: bool = False) -> None:
        """Marks the best and the worst times of each column, or of each row."""
        self._colours, self._rowwise = True, rowwise

    def highlight_warnings(self) -> None:
        self._warns = True

    def print(self) -> None:
        print(self)

    def __str__(self) -> str:
        tables: dict[str, list[Measurement]] = {}
        for result in Measurement.merge(self._results):
            tables.setdefault(result.task_spec.label or "", []).append(result)
        return "\n".join(self._table(label, results) for label, results in tables.items())

    def _table(self, label: str, results: list[Measurement]) -> str:
        unit, unit_name, size = unit_for(min(result.median for result in results))
        columns = list(dict.fromkeys(result.task_spec.description or "" for result in results))
        has_envs = len({result.env for result in results}) > 1
        rows: dict[tuple[int, str], dict[str, Measurement]] = {}
        for result in sorted(results, key=lambda result: result.task_spec.num_threads):
            name = f"({result.env})  " * has_envs + " ".join(result.as_row_name.split("\n"))
            rows.setdefault((result.task_spec.num_threads, name), {})[result.task_spec.description or ""] = result
        texts = {id(result): self._figure(result, size) for result in results}
        margin = max(len(name) for _, name in rows) + 6
        widths = {
            column: max(len(column), *(len(texts[id(row[column])]) for row in rows.values() if column in row))
            for column in columns
        }
        heading = " " * margin + "".join(f"  |  {column:^{widths[column]}}" for column in columns)
        lines, last_threads = ["[" + f" {label} ".center(len(heading) - 2, "-") + "]", heading], 0
        for (threads, name), row in rows.items():
            if threads != last_threads:
                lines.append(f"{threads} threads: ".ljust(len(heading), "-"))
            line, last_threads = ("      " + name).ljust(margin), threads
            for column in columns:
                cell = (texts[id(row[column])] if column in row else "").rjust(widths[column])
                if self._colours and column in row:
                    in_column = [other[column] for (t, _), other in rows.items() if t == threads and column in other]
                    cell = coloured(cell, row[column], row.values() if self._rowwise else in_column)
                line += "  |  " + cell
            lines.append(line)
        lines += ["", f"Times are in {unit_name}s ({unit})."]
        if self._warns and any(result.has_warnings for result in results):
            lines.append("(! XX%) marks a noisy time, whose interquartile range is XX% of its median.")
        return "\n".join(lines) + "\n"

    def _figure(self, result: Measurement, size: float) -> str:
        value, decimals = result.median / size, 1
        if self._trims and value > 0:
            decimals = result.significant_figures - 1 - math.floor(math.log10(value))
        text = f"{round(value, decimals):.{max(decimals, 0)}f}"
        if self._warns and result.has_warnings and value > 0:
            text += f" (! {result.iqr / result.median:.0%})"
        return text


def coloured(cell: str, result: Measurement, rivals: Iterable[Measurement]) -> str:
    best = min(rival.median for rival in rivals)
    styles = [style for factor, style in GOOD if result.median <= factor * best]
    styles += [style for factor, style in BAD if result.median >= factor * best]
    return styles[0] + cell + PLAIN if styles else cell
