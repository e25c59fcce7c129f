"""Exact instruction counts and timings of Python and C++ statements, with the API of torch.utils.benchmark."""

from __future__ import annotations

from typing import Any

from ._binary import GovgrindError, GovgrindWarning
from ._compare import Compare
from ._counts import CallgrindStats, FunctionCount, FunctionCounts
from ._globals import CopyIfCallgrind
from ._measurement import Measurement, TaskSpec
from ._timer import Language, Timer

__all__ = [
    "CallgrindStats",
    "Compare",
    "CopyIfCallgrind",
    "FunctionCount",
    "FunctionCounts",
    "GovgrindError",
    "GovgrindWarning",
    "Language",
    "Measurement",
    "TaskSpec",
    "Timer",
]


def load_ipython_extension(shell: Any) -> None:
    """Adds the cell magic %%govgrind. IPython calls this for `%load_ext govgrind`."""
    from ._magic import register

    register(shell)
