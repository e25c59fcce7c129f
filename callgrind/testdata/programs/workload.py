"""Touches much of CPython, so that its profile is large."""

import importlib
import inspect
import json
import pickle

for name in (
    "asyncio",
    "ast",
    "decimal",
    "difflib",
    "email.parser",
    "logging",
    "random",
    "unittest",
    "xml.dom.minidom",
):
    importlib.import_module(name)
records = [{"a": i, "b": str(i), "c": [1.5 * i] * 3} for i in range(2000)]
json.loads(json.dumps(records))
pickle.loads(pickle.dumps(records))
sorted(records, key=repr)
compile(inspect.getsource(importlib.import_module("argparse")), "argparse", "exec")
