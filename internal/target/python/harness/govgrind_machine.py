"""Runs a few bytes of machine code, so that the harness needs no compiler."""

from __future__ import annotations

import _ctypes
import mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# The ctypes package would add a tenth of a second under valgrind. These are its few needed parts.
class Word(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "q"


class Function(_ctypes.CFuncPtr):
    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_PYTHONAPI  # holds the GIL, and raises what was set
    _restype_ = Word


def symbol(name: str) -> int:
    """Returns the address of a C function of the interpreter or of libc."""
    return int(_ctypes.dlsym(_ctypes.dlopen(None), name))  # type: ignore[arg-type]


class Routine:
    """Machine code that takes one argument: the address of an array of words."""

    def __init__(self, code: str, words: list[int]) -> None:
        self.page = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        self.page.write(bytes.fromhex(code))
        self.address = _ctypes.addressof(Word.from_buffer(self.page))
        self.function = Function(self.address)
        self.words: Any = (Word * len(words))(*words)

    def __call__(self) -> int:
        return int(self.function(self.words))
