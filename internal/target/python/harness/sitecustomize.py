"""Records the frames of a Python that a command starts, which imports this module from PYTHONPATH.

Each process writes the names of its functions to this folder as it ends. Any Python may import this, however old.
"""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
SERIALS = 512


def claim_serial():  # type: () -> int | None
    for serial in range(SERIALS):
        try:
            os.mkdir(FOLDER + "/serial." + str(serial))
        except OSError:
            continue
        return serial
    return None


def record(serial):  # type: (int) -> None
    import atexit

    from govgrind_frames import Frames

    with open(FOLDER + "/wanted") as wanted:
        frames = Frames(wanted.read() == "allocator", serial)

    def write_names():  # type: () -> None
        path = ".".join((FOLDER + "/names", str(os.getpid()), str(serial)))
        with open(path, "w", encoding="utf-8", errors="backslashreplace") as names:
            names.write(frames.names())

    def naming_first(end):  # type: (Callable[..., object]) -> Callable[..., object]
        return lambda *args, **kwargs: (write_names(), end(*args, **kwargs))

    atexit.register(write_names)
    for name in "_exit", "execv", "execve":  # these run no exit handlers
        setattr(os, name, naming_first(getattr(os, name)))


def main():  # type: () -> None
    if sys.version_info[0] == 3 and 9 <= sys.version_info[1] <= 14 and sys.implementation.name == "cpython":
        serial = claim_serial()
        if serial is not None:
            record(serial)
    # The module of this name that the program would have had.
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable  # noqa: F401

main()
