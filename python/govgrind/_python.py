"""Builds the flags of a Python statement, and times one in this process."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import re
import sys
import tempfile
import textwrap
import timeit
from typing import Any, Callable, Iterator

from ._globals import CopyIfCallgrind, pack, used_values
from ._measurement import TaskSpec

# Each of these takes many seconds to import under valgrind, so that is done once for all statements.
HEAVY = "numpy", "torch"


def mentions(task: TaskSpec, name: str) -> bool:
    return re.search(rf"(?<![.\w]){name}\b", task.setup + "\n" + task.stmt) is not None


@contextlib.contextmanager
def flags(task: TaskSpec, given: dict[str, Any]) -> Iterator[list[str]]:
    """Yields the flags that count a statement in another process of this Python, with copies of its globals."""
    values = used_values(task.setup + "\n" + task.stmt, given)
    setup = [textwrap.dedent(v.setup) for v in values.values() if isinstance(v, CopyIfCallgrind) and v.setup]
    pickled, packages = pack(CopyIfCallgrind.unwrap_all(values))
    heavy = [name for name in HEAVY if (name in packages or mentions(task, name)) and importlib.util.find_spec(name)]
    with tempfile.NamedTemporaryFile(prefix="govgrind-") as file:
        file.write(pickled)
        file.flush()
        if values:
            setup.append(
                f"with open({file.name!r}, 'rb') as _file: globals().update(__import__('_pickle').load(_file))"
            )
        yield [
            f"--python={task.stmt}",
            "--setup=" + "\n".join([*setup, task.setup]),
            f"--interpreter={sys.executable}",
            f"--threads={task.num_threads}",
            "--env=PYTHONPATH=" + os.pathsep.join(filter(os.path.exists, map(os.path.abspath, sys.path))),
            "--env=GOVGRIND_PRELOAD=" + ",".join(heavy),
        ]


def default_timer() -> float:
    """Reads the clock, after waiting for the GPU if torch is using one."""
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return timeit.default_timer()


@contextlib.contextmanager
def stopwatch(task: TaskSpec, given: dict[str, Any], timer: Callable[[], float]) -> Iterator[Callable[[int], float]]:
    """Yields a function that runs the setup, and returns the seconds that a number of iterations take."""
    scope = CopyIfCallgrind.unwrap_all(given)
    if "torch" not in scope and mentions(task, "torch") and importlib.util.find_spec("torch"):
        scope["torch"] = importlib.import_module("torch")
    run = timeit.Timer(task.stmt, task.setup, timer, scope).timeit
    torch = sys.modules.get("torch")
    if torch is None:
        yield run
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(task.num_threads)
    try:
        yield run
    finally:
        torch.set_num_threads(threads)
