"""Keeps the results of a job as they come, so that it can go on after it is killed.

The journal is JSON Lines, with one line for each input record. So the number of whole lines says
how far the job got, and there is no checkpoint that could disagree with it. An output of plain
JSON Lines is its own journal. Any other is written from the journal at the end.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.tagging.streaming import Failures, describe_error

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Journal:
    path: Path
    file: IO[bytes]
    #: How many records an earlier run finished, and those of them that failed.
    done: int
    failures: Failures

    def append(self, lines: Iterable[bytes]) -> None:
        self.file.write(b"".join(lines))
        self.file.flush()


def file_stamps(files: Iterable[Path]) -> list[object]:
    """Their sizes and times, which change if the files do."""
    found = ((path, path.stat() if path.exists() else None) for path in files)
    return [(str(path), stat and (stat.st_size, stat.st_mtime_ns)) for path, stat in found]


@contextmanager
def open_journal(output: Path, is_json_lines: bool, job: object, resume: bool) -> Iterator[Journal]:
    """`job` is all that decides the output. A run of another job is not resumed.

    A hidden folder beside the output marks it as unfinished, until the block has succeeded.
    """
    folder = output.with_name(f".{output.name}.unfinished")
    path = output if is_json_lines else folder / "records.jsonl"
    digest = sha256(json.dumps(job, default=str).encode()).hexdigest()
    stamp, stamp_file = json.dumps({"version": _FORMAT_VERSION, "job": digest}), folder / "job.json"
    output.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with _alone(folder / "lock", output):
        goes_on = resume and stamp_file.exists() and path.exists()
        if goes_on and stamp_file.read_text() != stamp:
            raise AstralError(
                f"{output} was begun with other input files, options or model, or one of them has "
                "changed since. Leave out --resume to start again."
            )
        if not goes_on:
            if resume and output.exists():
                log.warning(f"{output} is not an unfinished run's, so it is made anew")
            stamp_file.unlink(missing_ok=True)  # first, so that it never vouches for older lines
        with path.open("r+b" if goes_on else "wb") as file:
            done, failures = _keep_whole_lines(file) if goes_on else (0, Failures())
            if not goes_on:
                with atomic_write(stamp_file) as temporary:
                    temporary.write_text(stamp)
            yield Journal(path, file, done, failures)
    shutil.rmtree(folder)


@contextmanager
def _alone(lock_file: Path, output: Path) -> Iterator[None]:
    try:
        with FileLock(lock_file, timeout=0):
            yield
    except Timeout as error:
        raise AstralError(f"Another process is writing {output}.") from error


def _keep_whole_lines(file: IO[bytes]) -> tuple[int, Failures]:
    """Cuts off a line that was half written, and leaves the file ready for the next."""
    done, size, failures = 0, 0, Failures()
    for line in file:
        if not (line.startswith(b"{") and line.endswith(b"}\n")):
            break
        done, size = done + 1, size + len(line)
        if line.startswith(b'{"error":'):
            failures += Failures(1, describe_error(json.loads(line)))
    file.seek(size)
    file.truncate()
    return done, failures
