"""Prints the folders from which this interpreter imports source, as a JSON list.

An editable install points at the user's tree, either through sys.path or through a finder that
setuptools generates.
"""

import sys


def main() -> None:
    """Prints the list."""
    sys.path[:] = filter(None, sys.path)  # the current folder must not shadow the imports below
    import json
    import os

    folders = [entry for entry in sys.path if os.path.basename(entry) != "site-packages"]
    folders = [entry for entry in folders if not entry.startswith(os.path.dirname(os.path.dirname(os.__file__)))]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            folders += [os.path.dirname(package) for package in getattr(module, "MAPPING", {}).values()]
    print(json.dumps(folders))


main()
