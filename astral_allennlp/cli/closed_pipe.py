"""How a command ends when nothing reads its output any more."""

import os
import sys
from typing import NoReturn

#: What a shell reports for a process that SIGPIPE has ended.
_CLOSED_PIPE_STATUS = 141


def exit_on_closed_pipe() -> NoReturn:
    """The reader has all that it wants, as in `| head`, so there is nothing to report."""
    # Python flushes standard output once more as it exits, and would complain of that.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(_CLOSED_PIPE_STATUS)
