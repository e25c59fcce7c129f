"""Usage: torch_timer.py STMT SETUP. Prints the seconds that torch's Timer takes to count it, and the count."""

import sys
import time

from torch.utils.benchmark import Timer

start = time.monotonic()
stats = Timer(sys.argv[1], sys.argv[2]).collect_callgrind(number=100)
print(time.monotonic() - start, stats.counts(), stats.counts(denoise=True))
