"""Turns a request into a function that runs the user's statement in a loop."""

from __future__ import annotations

import _ast
import gc
import posix
import sys
from itertools import repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

    Hooks = dict[str, Callable[[Any], object]]

# Govgrind's folder for this call and the user's folder, by names that are the same everywhere.
SHARED = "/proc/self/fd/5"
HERE = "/proc/self/cwd"

# Unlike a range, repeat() allocates nothing, so the loop's cost is linear. The loop is on line 1 with
# the statement, so that an empty body compiles to nothing.
LOOP = "def statement(_govgrind_turns=None): pass"
TURN = "for _govgrind_turn in _govgrind_turns: pass"


class UsageError(Exception):
    """A mistake that needs no traceback."""


def parse(source: str, name: str) -> Any:
    return compile(source, name, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)


def run(code: str | _ast.Module, name: str, scope: dict[str, Any]) -> None:
    exec(compile(code, name, "exec", dont_inherit=True), scope)


class Loop:
    """A statement in a loop. Call arm(), then function()."""

    def __init__(self, source: str, scope: dict[str, Any]) -> None:
        # Inside the loop, a stray return, yield or break would silently change what is measured.
        compile(source, "<statement>", "exec", dont_inherit=True)
        tree, turn = parse(LOOP, "<loop>"), parse(TURN, "<loop>").body[0]
        turn.body = parse(source, "<statement>").body or turn.body
        tree.body[0].body = [turn]
        self.function = self.define(tree, scope)
        # What the statement assigns is local, unless the setup has bound it.
        code = self.function.__code__
        shared = sorted({name for name in code.co_varnames + code.co_cellvars if name in scope})
        if shared:
            tree.body[0].body[:0] = parse("global " + ", ".join(shared), "<loop>").body
            self.function = self.define(tree, scope)
        if sys.version_info < (3, 11):
            self.arm(0)
            for _ in repeat(None, 1024):  # the opcode cache starts at a function's 1,024th call
                self.function()

    @staticmethod
    def define(tree: _ast.Module, scope: dict[str, Any]) -> Any:
        defined: dict[str, Any] = {}
        exec(compile(tree, "<statement>", "exec", dont_inherit=True), scope, defined)
        return defined["statement"]

    def arm(self, number: int) -> None:
        self.function.__defaults__ = (repeat(None, number),)

    def run(self, number: int) -> None:
        self.arm(number)
        self.function()


class Case:
    """One request of govgrind's. Its fields stay text until used: numbers above 256 would move the heap."""

    def __init__(self, name: str) -> None:
        self.path = SHARED + "/" + name
        self.note = ""
        self.boot = sys.modules["__main__"]  # it owns the importer, and is about to be replaced
        with open(self.path, "rb", buffering=0) as file:
            fields = file.read().decode("utf-8", "surrogateescape").split("\0")
        self.stmt, self.setup, self.script = fields[0], fields[1], fields[2]
        self.globals, self.pickle, self.search_path = fields[3], fields[4], fields[5]
        self.threads, self.number, self.warmup, self.frames = fields[6], fields[7], fields[8], fields[9]
        self.layout = fields[10]

    def set_up(self, after_import: Hooks) -> Loop:
        """Runs the setup in a new __main__, where pickles look for their classes."""
        gc.disable()  # collections are not linear in the number of iterations; the setup may enable them
        self.pin_modules(after_import)
        self.prepare_children()
        sys.argv = [self.script or "-c"]
        sys.path[:0] = [self.script.rpartition("/")[0] or HERE, *filter(None, self.search_path.split(":"))]
        sys.modules["__main__"] = type(sys)("__main__")
        scope = vars(sys.modules["__main__"])
        given = __import__("json").loads(self.globals) if self.globals else {}
        scope.update(given)
        if "torch" not in scope and needs_torch(self.setup, self.stmt):
            run("import torch", "<setup>", scope)
        run(self.setup, "<setup>", scope)
        if self.pickle:
            scope.update(load_pickle(self.pickle, given))
        if self.script:
            self.stmt = "_govgrind_script()"
            scope["_govgrind_script"] = script_runner(self.script, scope)
            gc.enable()  # a whole program may depend on it
        loop = Loop(self.stmt, scope)
        gc.collect()
        return loop

    def prepare_children(self) -> None:
        """Gives a Python that the code starts the user's search path, and its usual bytecode."""
        environ = __import__("os").environ
        del environ["PYTHONPYCACHEPREFIX"]  # it leads through a descriptor that a child lacks
        environ["PYTHONDONTWRITEBYTECODE"] = "1"
        if self.search_path:
            environ["PYTHONPATH"] = self.search_path

    def pin_modules(self, after_import: Hooks) -> None:
        """Seeds each generator as it is imported, so that data made in the setup is the same each time."""

        def pin_torch(torch: Any) -> None:
            if hasattr(torch, "set_num_threads"):
                torch.set_num_threads(int(self.threads))
                torch.default_generator.manual_seed(0)

        def seed(module: Any) -> None:
            if hasattr(module, "seed"):
                module.seed(0)

        after_import.update({"random": seed, "numpy.random": seed, "torch": pin_torch})
        for name, pin in after_import.items():
            if name in sys.modules:
                pin(sys.modules[name])

    def explain(self, error: BaseException) -> str:
        """Returns the user's part of a traceback."""
        if isinstance(error, UsageError):
            return str(error)
        if isinstance(error, SystemExit):
            return f"the code exited the interpreter, with sys.exit({error.code!r}), so it cannot be measured"
        sys.path[:] = [entry for entry in sys.path if not entry.startswith(HERE)]
        import linecache
        import traceback

        for name, source in ("<statement>", self.stmt), ("<setup>", self.setup):
            lines = source.splitlines(keepends=True)
            linecache.cache[name] = (len(source), None, lines, name)
            if isinstance(error, SyntaxError) and error.filename == name and not error.text and error.lineno:
                error.text = "".join(lines[error.lineno - 1 : error.lineno])
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not is_harness(frame.filename, frame.line)]
        text = "".join(report.format()).replace(HERE + "/", "")
        return "Python raised an exception\n" + text + self.note

    def fail(self, error: BaseException) -> NoReturn:
        self.reply("error", self.explain(error))
        leave(1)

    def reply(self, kind: str, text: str) -> None:
        with open(self.path + "." + kind, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)


def is_harness(filename: str, line: str | None) -> bool:
    return filename.startswith((SHARED, "<frozen importlib", "<string>")) or line == "_govgrind_script()"


def needs_torch(setup: str, stmt: str) -> bool:
    """Reports whether the code uses the name torch without binding it."""
    if "torch" not in setup + stmt:
        return False
    import ast

    used = False
    for node in (*ast.walk(parse(setup, "<setup>")), *ast.walk(parse(stmt, "<statement>"))):
        if isinstance(node, ast.Name) and node.id == "torch":
            if not isinstance(node.ctx, ast.Load):
                return False
            used = True
        elif (getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "arg", None)) == "torch":
            return False
    return used


def load_pickle(path: str, given: dict[str, Any]) -> dict[str, Any]:
    import pickle

    shown = path.replace(HERE + "/", "")
    try:
        with open(path, "rb") as file:
            values = pickle.load(file)
    except Exception as error:
        raise UsageError(
            f"cannot load the pickle {shown}: {type(error).__name__}: {error}; "
            "it must be a pickled dict, and the setup must define or import its classes"
        ) from None
    if not isinstance(values, dict) or not all(isinstance(name, str) for name in values):
        raise UsageError(f"the pickle {shown} must hold a dict of names and values, not a {type(values).__name__}")
    for name in given:
        if name in values:
            raise UsageError(f"the name {name} is given twice: as a global, and in {shown}")
    return values


def script_runner(path: str, scope: dict[str, Any]) -> Callable[[], None]:
    """Returns a function that runs a script as __main__, each time from what the setup left."""
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)

    def script() -> None:
        module = sys.modules["__main__"] = type(sys)("__main__")
        vars(module).update(scope, __file__=path)
        try:
            exec(code, vars(module))
        except SystemExit as end:
            if end.code:
                raise

    return script


def leave(status: int) -> NoReturn:
    """Exits at once: the interpreter's shutdown is slow under valgrind, and waits for the user's threads."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        posix._exit(status)
