"""Fifty light benchmarks, for BenchmarkAgainstPytestBenchmark."""

import copy
import json
import re
import textwrap

import pytest

TEXT = "the quick brown fox jumps over the lazy dog "
WORK = {
    "sort": lambda n: sorted(TEXT * n),
    "json": lambda n: json.loads(json.dumps([{"k": i} for i in range(10 * n)])),
    "regex": lambda n: re.findall(r"\w+", TEXT * n),
    "wrap": lambda n: textwrap.wrap(TEXT * n),
    "copy": lambda n: copy.deepcopy([[i] for i in range(5 * n)]),
}


@pytest.mark.parametrize("size", range(1, 11))
@pytest.mark.parametrize("name", WORK)
def test_work(benchmark, name, size):
    benchmark(WORK[name], size)
