"""Serves count requests under callgrind, each in a forked child. For x86-64."""

from __future__ import annotations

import gc
import posix
import sys

from govgrind_case import Case, Loop, leave
from govgrind_layout import disturb
from govgrind_machine import Function, Routine, symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from govgrind_case import Hooks

REQUESTS, REPLIES = 3, 4

# Callgrind's client requests, from callgrind.h.
DUMP, ZERO, START, STOP = 0x43540000, 0x43540001, 0x43540004, 0x43540005


def client_request(word: int) -> str:
    """Returns code for the request at words[word], with rbx holding the words' address."""
    return f"488d43{8 * word:02x} 31d2 48c1c703 48c1c70d 48c1c73d 48c1c733 4887db"  # lea rax; valgrind's preamble


# Calls words[0](words[1], NULL) with instrumentation on, and the stack lower by words[10] bytes.
# These requests ignore their arguments.
MEASURE = (
    "53 4889fb 482b6350"  # push rbx; mov rbx, rdi; sub rsp, [rbx+80]
    + client_request(2)
    + client_request(3)
    + "488b7b08 31f6 ff13"  # mov rdi, [rbx+8]; xor esi, esi; call [rbx]
    + client_request(4)
    + client_request(5)
    + "48036350 5b c3"  # add rsp, [rbx+80]; pop rbx; ret
)

# Forks for each request, whose name it leaves in words[2]. Returns 0 in a child, and -1 at the end.
# It is machine code because a loop in Python would move the heap, so that a count would depend on
# how many came before.
SERVE = (
    "53 4889fb"  # push rbx; mov rbx, rdi
    "bf03000000 488d7310 ba08000000 ff13"  # next: read(REQUESTS, &words[2], 8)
    "4883f808 7509"  # cmp rax, 8; jne end
    "ff5308 85c0 7fe3 7404"  # fork(); test eax, eax; jg next; je child
    "4883c8ff"  # end: or rax, -1
    "5b c3"  # child: pop rbx; ret
)

WARMUP_CALLS = 10
WARMUP_NOTE = "(that was in the warm-up, which runs the statement too: --warmup 0 skips it)\n"


def record_frames() -> TextIO:
    """Gives each Python function a trampoline of machine code, and returns the list of them."""
    path = f"/tmp/perf-{posix.getpid():d}.map"  # CPython's choice
    # CPython appends, even to what an earlier process left.
    posix.close(posix.open(path, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC | posix.O_NOFOLLOW, 0o600))
    sys.activate_stack_trampoline("perf")  # type: ignore[attr-defined,unused-ignore]
    (lambda: None)()  # CPython opens the file at the first call
    perf_map = open(path, errors="replace")
    posix.unlink(path)
    return perf_map


def has_children() -> bool:
    try:
        posix.waitid(posix.P_ALL, 0, posix.WEXITED | posix.WNOHANG | posix.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def has_threads() -> bool:
    """Reports whether a thread still runs for which the interpreter would wait at its end."""
    threading = sys.modules.get("threading")
    return threading is not None and sum(not thread.daemon for thread in threading.enumerate()) > 1


def count(case: Case, after_import: Hooks, measure: Routine) -> None:
    perf_map = record_frames() if case.frames else None
    if case.layout:
        measure.words[10] = disturb(int(case.layout))
    loop = case.set_up(after_import)
    case.note = WARMUP_NOTE
    for call in range(WARMUP_CALLS):
        loop.run((int(case.warmup) + call) // WARMUP_CALLS)
    case.note = ""
    if has_children():
        case.reply("children", "yes")
    loop.arm(int(case.number))
    measure.words[1] = id(loop.function)
    measure()
    # Valgrind has now dropped its translations, so each line of Python from here on is slow.
    if perf_map:
        case.reply("symbols", perf_map.read())
    if case.script and has_threads():
        case.reply("threads", "yes")


def supervise(name: str, after_import: Hooks, measure: Routine) -> None:
    """Counts in a child of its own, to report how that ended even if it crashes."""
    child = posix.fork()
    if child == 0:
        posix.close(REQUESTS)
        posix.close(REPLIES)
        case = Case(name)
        try:
            count(case, after_import, measure)
        except BaseException as error:
            case.fail(error)
        leave(0)
    posix.write(REPLIES, f"{name} {child} {posix.waitpid(child, 0)[1]} {measure.address}\n".encode())
    posix._exit(0)


def main(after_import: Hooks) -> None:
    measure = Routine(MEASURE, [symbol("PyObject_CallObject"), 0, START, ZERO, DUMP, STOP, 0, 0, 0, 0, 0])
    serve = Routine(SERVE, [symbol("read"), symbol("fork"), 0])
    after_fork = Function(symbol("PyOS_AfterFork_Child"))
    Loop("pass", {}).run(1)  # valgrind translates the compiler once, here, and not in each child
    gc.collect()
    Function(symbol("PyOS_BeforeFork"))()
    if serve() == 0:
        after_fork()
        supervise(bytes(serve.words)[16:].decode(), after_import, measure)
    try:
        while True:
            posix.wait()
    except ChildProcessError:
        posix._exit(0)
