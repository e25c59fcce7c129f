"""Times batches of a statement natively, by the protocol that package target describes."""

from __future__ import annotations

import posix
import sys
import time

from govgrind_case import Case, Loop, leave
from govgrind_machine import Routine, symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from govgrind_case import Hooks

REQUESTS, REPLIES = 3, 4

# Returns the ticks that words[0](words[1], NULL) takes.
TICKS_X86_64 = (
    "53 55 50 4889fb"  # push rbx; push rbp; push rax; mov rbx, rdi
    "0faee8 0f31 48c1e220 488d2c02"  # lfence; rdtsc; shl rdx, 32; lea rbp, [rdx+rax]
    "488b7b08 31f6 ff13"  # mov rdi, [rbx+8]; xor esi, esi; call [rbx]
    "0f01f9 0faee8 48c1e220 4801d0 4829e8"  # rdtscp; lfence; shl rdx, 32; add rax, rdx; sub rax, rbp
    "59 5d 5b c3"  # pop rcx; pop rbp; pop rbx; ret
)


def serve(statement: Loop, empty: Loop) -> None:
    ticks = Routine(TICKS_X86_64, [symbol("PyObject_CallObject"), 0])
    posix.write(REPLIES, b"ready\n")
    with open(REQUESTS) as requests:
        for request in requests:
            clock, number, is_empty = request.split()
            loop = empty if is_empty == "1" else statement
            loop.arm(int(number))
            if clock == "t":
                ticks.words[1] = id(loop.function)
                elapsed = ticks()
            else:
                now = time.thread_time_ns if clock == "c" else time.monotonic_ns
                start = now()
                loop.function()
                elapsed = now() - start
            posix.write(REPLIES, b"%d\n" % elapsed)


def main(after_import: Hooks) -> None:
    case = Case(sys.argv[3])
    try:
        serve(case.set_up(after_import), Loop("pass", {}))
    except BaseException as error:
        print(case.explain(error), file=sys.stderr)
        leave(1)
    leave(0)
