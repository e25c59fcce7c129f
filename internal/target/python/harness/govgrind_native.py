"""Times batches of a statement natively, by the protocol that package target describes."""

from __future__ import annotations

import _ctypes
import mmap
import posix
import sys
from time import monotonic_ns, thread_time_ns  # by name, since the setup may patch the module

from govgrind_case import SHARED, Case, Loop, UsageError, leave
from govgrind_machine import Function, Routine, Word, symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from govgrind_case import Hooks

REQUESTS, REPLIES = 3, 4
EMPTY, AS_TASK = "1", "2"

# Returns the ticks that words[0](words[1], NULL) takes.
TICKS_X86_64 = (
    "53 55 50 4889fb"  # push rbx; push rbp; push rax; mov rbx, rdi
    "0faee8 0f31 48c1e220 488d2c02"  # lfence; rdtsc; shl rdx, 32; lea rbp, [rdx+rax]
    "488b7b08 31f6 ff13"  # mov rdi, [rbx+8]; xor esi, esi; call [rbx]
    "0f01f9 0faee8 48c1e220 4801d0 4829e8"  # rdtscp; lfence; shl rdx, 32; add rax, rdx; sub rax, rbp
    "59 5d 5b c3"  # pop rcx; pop rbp; pop rbx; ret
)
COUNTER_ARM64 = "df3f03d5 40e03bd5 df3f03d5 c0035fd6"  # isb; mrs x0, cntvct_el0; isb; ret


class Task:
    """Marks a batch for VTune."""

    def __init__(self, name: str) -> None:
        try:
            import ittapi  # type: ignore[import-not-found]
        except ImportError:
            raise UsageError(
                f"--itt needs the package ittapi in {sys.executable}: pip and conda-forge have it"
            ) from None
        domain, handle = ittapi.Domain("govgrind"), ittapi.StringHandle(name)
        self.begin: Callable[[], None] = lambda: ittapi.task_begin(domain, handle)
        self.end: Callable[[], None] = lambda: ittapi.task_end(domain)


def arm64_counter() -> Callable[[], int]:
    # Code that is mapped from a file, unlike code written to memory, needs no flush of the caches.
    with open(f"{SHARED}/counter-{posix.getpid()}", "w+b", buffering=0) as file:
        file.write(bytes.fromhex(COUNTER_ARM64))
        page = mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    read = Function(_ctypes.addressof(Word.from_buffer(page)))
    read.page = page  # type: ignore[attr-defined]
    return read


class Stopwatch:
    def __init__(self) -> None:
        self.clocks: dict[str, Callable[[], int]] = {"c": thread_time_ns, "w": monotonic_ns}
        if posix.uname().machine == "aarch64":
            self.clocks["t"] = arm64_counter()
        else:
            self.ticks = Routine(TICKS_X86_64, [symbol("PyObject_CallObject"), 0])

    def time(self, loop: Loop, clock: str, number: int) -> int:
        loop.arm(number)
        if clock not in self.clocks:
            self.ticks.words[1] = id(loop.function)
            return self.ticks()
        now = self.clocks[clock]
        start = now()
        loop.function()
        return now() - start


def serve(statement: Loop, empty: Loop) -> None:
    stopwatch = Stopwatch()
    task_name = posix.environ.get(b"GOVGRIND_ITT_TASK")
    task = Task(task_name.decode(errors="replace")) if task_name else None
    posix.write(REPLIES, b"ready\n")
    with open(REQUESTS) as requests:
        for request in requests:
            clock, number, what = request.split()
            if task and what == AS_TASK:
                task.begin()
                elapsed = stopwatch.time(statement, clock, int(number))
                task.end()
            else:
                elapsed = stopwatch.time(empty if what == EMPTY else statement, clock, int(number))
            posix.write(REPLIES, b"%d\n" % elapsed)


def main(after_import: Hooks) -> None:
    case = Case(sys.argv[3])
    try:
        serve(case.set_up(after_import), Loop("pass", {}))
    except BaseException as error:
        with open(REPLIES, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as replies:
            replies.write("error\n" + case.explain(error))
        leave(1)
    leave(0)
