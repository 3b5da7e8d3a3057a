"""Runs one contender in its own process and environment. It needs only the standard library.

A contender is a function of a job that loads what it needs and returns its `work(part, setting)`.
Each line of standard input asks for one call, and the reply has its cost.
"""

import json
import os
import pkgutil
import resource
import sys
import time
from pathlib import Path


def peak_megabytes() -> float:
    if sys.platform == "linux":  # where `ru_maxrss` is never less than the parent's was
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # libraries print
    work = pkgutil.resolve_name(sys.argv[1])(json.loads(sys.argv[2]))
    for line in sys.stdin:
        part, setting = json.loads(line)
        start = time.process_time()
        note = work(part, setting)
        seconds = time.process_time() - start
        print(json.dumps([seconds, peak_megabytes(), note]), file=replies)


if __name__ == "__main__":
    main()
