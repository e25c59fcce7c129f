"""Runs the command line: python -m govgrind."""

import os
import sys

from ._binary import GovgrindError, find

try:
    os.execv(find(), ["govgrind", *sys.argv[1:]])
except GovgrindError as error:
    sys.exit(str(error))
