"""Talks to one govgrind process, which stays alive so that only the first count waits for valgrind to start."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import threading
import warnings
from pathlib import Path
from typing import Any

# The codes of warnings that concern nothing in this API, or that its results show by themselves.
SILENT = {"no-allocator", "no-padding", "no-debug-symbols"}


class GovgrindError(RuntimeError):
    """A statement could not be measured."""


class GovgrindWarning(UserWarning):
    """A measurement may not mean what it seems to."""


def find() -> str:
    """Returns the program that was installed with this package, or else the one on PATH."""
    here = Path(__file__).resolve().parent
    # A wheel's programs go to bin, beside the lib that holds site-packages, or into the folder of pip's --target.
    if any(here.parent.glob("govgrind-*.dist-info")):
        for root in (*list(here.parents)[3:4], here.parent):
            if os.access(root / "bin" / "govgrind", os.X_OK):
                return str(root / "bin" / "govgrind")
    found = shutil.which("govgrind")
    if found is None:
        raise GovgrindError("the program govgrind was not found: install the wheel that holds it, or put it on PATH")
    return found


class Server:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def leave_to_parent(self) -> None:
        """In a forked child, lets go of the parent's process, which ends only once nobody holds its input."""
        if self.process and self.process.stdin:
            with open(os.devnull, "wb") as nothing:
                os.dup2(nothing.fileno(), self.process.stdin.fileno(), inheritable=False)
            self.process.returncode = 0
        self.forget()

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with contextlib.suppress(BrokenPipeError):
                process.communicate()

    def exchange(self, request: dict[str, Any]) -> bytes:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.stop()
                pipe = subprocess.PIPE
                self.process = subprocess.Popen([find(), "serve"], stdin=pipe, stdout=pipe, start_new_session=True)
            assert self.process.stdin and self.process.stdout
            try:
                self.process.stdin.write(json.dumps(request).encode() + b"\n")
                self.process.stdin.flush()
                return bytes(self.process.stdout.readline())
            except BrokenPipeError:
                return b""
            except BaseException:  # Ctrl-C ends the measurement too
                self.stop()
                raise


server = Server()
atexit.register(server.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=server.leave_to_parent)


def measure(verb: str, flags: list[str], raw: bool = False) -> dict[str, Any]:
    """Returns the result of `govgrind VERB FLAGS` in the current folder."""
    line = server.exchange({"verb": verb, "flags": flags, "dir": os.getcwd(), "raw": raw})
    if not line:
        raise GovgrindError(f"{find()} ended without an answer: is it of the same release as this package?")
    reply: dict[str, Any] = json.loads(line)
    if reply.get("error"):
        raise GovgrindError(reply["error"])
    for code, text in zip(reply.get("warning_codes", ()), reply["warnings"] or ()):
        if code not in SILENT:
            warnings.warn(text, GovgrindWarning, stacklevel=4)
    return reply
