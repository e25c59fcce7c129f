"""Sends a statement's globals to the process that counts it."""

from __future__ import annotations

import ast
import dis
import functools
import importlib
import io
import marshal
import pickle
import sys
import types
from typing import Any, Iterator


class CopyIfCallgrind:
    """Marks a global as one that may be copied. Here every global is, so this only adds code to run before."""

    def __init__(self, value: Any, *, setup: str | None = None) -> None:
        self.value, self.setup = value, setup

    @staticmethod
    def unwrap_all(globals: dict[str, Any]) -> dict[str, Any]:
        return {name: value.value if isinstance(value, CopyIfCallgrind) else value for name, value in globals.items()}


class Expression:
    """Unpickles as the value of some code, so that the other process need not import this package."""

    def __init__(self, code: str) -> None:
        self.code = code

    def __call__(self) -> None:
        """Pickle checks that what it is to call is callable here too."""

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (self.code, {})


NEW_FUNCTION = Expression("lambda code, scope, name, cells: type(lambda: 0)(code, scope, name, None, cells)")
NEW_CELL = Expression("type((lambda value: lambda: value)(0).__closure__[0])")
NEW_PROXY = Expression("type(vars(object))")
SET_ATTRIBUTES = Expression("lambda target, values: [setattr(target, *item) for item in values.items()]")
SET_FUNCTION = Expression("lambda f, s: (f.__globals__.update(s[0]), [setattr(f, *item) for item in s[1].items()])")
FUNCTION_ATTRIBUTES = "__defaults__", "__kwdefaults__", "__qualname__", "__module__", "__dict__"


def is_importable(value: Any) -> bool:
    """Reports whether another process would find a function or class by its name."""
    found: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def global_names(code: types.CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname.endswith(("_GLOBAL", "LOAD_NAME")):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from global_names(constant)


class Pickler(pickle.Pickler):
    """Also pickles modules by name, and by value the functions and classes that cannot be imported."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.scopes: dict[int, dict[str, Any]] = {}
        self.packages: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            self.packages.add(value.__name__.partition(".")[0])
            return importlib.import_module, (value.__name__,)
        if isinstance(value, (types.FunctionType, type)):
            if is_importable(value) or value.__module__ == "builtins":
                self.packages.add(value.__module__.partition(".")[0])
                return NotImplemented
            return reduce_class(value) if isinstance(value, type) else self.reduce_function(value)
        return reduce_part(value)

    def reduce_function(self, function: types.FunctionType) -> Any:
        # What a function refers to comes as its state, since that may lead back to the function.
        theirs = function.__globals__
        scope = self.scopes.setdefault(
            id(theirs), {"__name__": theirs.get("__name__"), "__builtins__": __import__("builtins")}
        )
        used = {name: theirs[name] for name in global_names(function.__code__) if name in theirs}
        state = used, {name: getattr(function, name) for name in FUNCTION_ATTRIBUTES}
        arguments = function.__code__, scope, function.__name__, function.__closure__
        return NEW_FUNCTION, arguments, state, None, None, SET_FUNCTION


def reduce_class(cls: type) -> Any:
    if type(cls).__module__ == "enum":
        members = [(name, member.value) for name, member in cls.__members__.items()]  # type: ignore[attr-defined]
        return cls.__bases__[-1], (cls.__name__, members)
    made_with_it = types.MemberDescriptorType, types.GetSetDescriptorType
    state: dict[str, Any] = {
        name: v for name, v in vars(cls).items() if not isinstance(v, made_with_it) and name != "_abc_impl"
    }
    first: dict[str, Any] = {name: state.pop(name) for name in ("__slots__", "__module__") if name in state}
    return (
        type(cls),
        (cls.__name__, cls.__bases__, {**first, "__qualname__": cls.__qualname__}),
        state,
        None,
        None,
        SET_ATTRIBUTES,
    )


def reduce_part(value: Any) -> Any:
    """Reduces what functions and classes are made of."""
    if isinstance(value, types.CodeType):
        return marshal.loads, (marshal.dumps(value),)
    if isinstance(value, types.CellType):
        try:
            return NEW_CELL, (), {"cell_contents": value.cell_contents}, None, None, SET_ATTRIBUTES
        except ValueError:  # it is empty
            return NEW_CELL, ()
    if isinstance(value, types.MappingProxyType):
        return NEW_PROXY, (dict(value),)
    if isinstance(value, (staticmethod, classmethod)):
        return type(value), (value.__func__,)
    if isinstance(value, property):
        return property, (value.fget, value.fset, value.fdel)
    if isinstance(value, functools._lru_cache_wrapper) and not is_importable(value):
        size = value.cache_info().maxsize
        remake = Expression(f"__import__('functools').lru_cache({size})")
        return remake, (value.__wrapped__,)
    if type(value).__module__ == "dataclasses" and type(value).__name__.startswith("_"):  # compared by identity
        name = next((name for name, known in vars(sys.modules["dataclasses"]).items() if known is value), None)
        if name:
            return getattr, (sys.modules["dataclasses"], name)
    return NotImplemented


def used_values(code: str, given: dict[str, Any]) -> dict[str, Any]:
    """Returns the globals that code mentions, and what it takes from __main__."""
    main = vars(sys.modules["__main__"])
    values = {}
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Name) and node.id in given:
            values[node.id] = given[node.id]
        elif isinstance(node, ast.ImportFrom) and node.module == "__main__":
            values.update({a.name: given.get(a.name, main[a.name]) for a in node.names if a.name in main})
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "__main__" and node.attr in main:
            values.setdefault(node.attr, main[node.attr])
    return values


def pack(values: dict[str, Any]) -> tuple[bytes, set[str]]:
    """Returns the pickle of some globals, and the top-level modules that loading it imports."""
    file = io.BytesIO()
    pickler = Pickler(file)
    try:
        pickler.dump(values)
    except Exception as error:
        if len(values) > 1:
            for name, value in values.items():
                pack({name: value})
        names = ", ".join(values)
        raise ValueError(f"the global {names} cannot be pickled, so make it in the setup: {error}") from error
    return file.getvalue(), pickler.packages
