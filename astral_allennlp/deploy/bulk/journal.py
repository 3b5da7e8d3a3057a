"""Keeps the results of a job as they come, so that it can go on after it is killed.

The journal is JSON Lines, with one line for each input record. So the number of whole lines says
how far the job got, and there is no checkpoint that could disagree with it. It lies in a hidden
folder beside the output, which takes its own name only once it is whole.
"""

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.streaming import Failures, describe_error

#: In version 1, an output of plain JSON Lines was its own journal.
_FORMAT_VERSION = 2
_STAMP, _RECORDS, _HIDDEN = "job.json", "records.jsonl", "hidden.jsonl"
_VERSION_1_RELEASE = "0.1.0"
_VERSION_1_READING = "text_column", "encoding", "format", "in_blocks"
_VERSION_1_OPTIONS = (
    *("types", "threshold", "rules", "redact", "number_people"),
    *("line_breaks", "n_best", "probabilities", "precision"),
)


@dataclass(frozen=True)
class JobIdentity:
    """All that decides a job's output. A run of another job is not resumed."""

    files: Sequence[Path]
    text: str | None
    reading: TextOptions
    options: Mapping[str, Any]
    format: str

    def digest(self, version: int = _FORMAT_VERSION) -> str:
        """A setting that is not set is left out, so that a later release may add settings."""
        found = ((path, path.stat() if path.exists() else None) for path in self.files)
        stamps = [(str(path), stat and (stat.st_size, stat.st_mtime_ns)) for path, stat in found]
        if version == 1:
            reading = _as_in_version_1(vars(self.reading), _VERSION_1_READING)
            options = _as_in_version_1(self.options, _VERSION_1_OPTIONS)
            job: object = _VERSION_1_RELEASE, stamps, (self.text, reading, options, self.format)
        else:
            settings = {**vars(self.reading), **self.options}.items()
            job = stamps, self.text, self.format, sorted(s for s in settings if _is_set(s[1]))
        return sha256(json.dumps(job, default=str).encode()).hexdigest()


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

    def note_hidden(self, batch: int, hidden: Counter[str]) -> None:
        """Keeps how many of each type were hidden in a batch, which its lines do not show."""
        if hidden:
            with self.path.with_name(_HIDDEN).open("a") as file:
                file.write(f"\n{json.dumps([batch, hidden])}")

    def hidden(self) -> Counter[str]:
        """In all the runs of the job. A batch that was tagged twice counts once."""
        path, batches = self.path.with_name(_HIDDEN), {}
        for line in path.read_text().splitlines() if path.exists() else ():
            with suppress(ValueError):  # it was half written, so its batch was tagged again
                batch, hidden = json.loads(line)
                batches[batch] = Counter(hidden)
        return sum(batches.values(), Counter())


def was_forced(output: Path) -> bool:
    """Whether an unfinished job was begun with leave to replace its output."""
    stamp = _read_stamp(output)
    return stamp is not None and (stamp["version"] == 1 or stamp["force"])


@contextmanager
def open_journal(output: Path, job: JobIdentity, resume: bool, force: bool) -> Iterator[Journal]:
    """The journal's folder is removed once the block has succeeded."""
    folder = _folder(output)
    path = folder / _RECORDS
    output.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with _alone(folder / "lock", output):
        if not (resume and _can_go_on(output, job)):
            for name in _STAMP, _RECORDS, _HIDDEN:  # the stamp first: it vouches for the others
                (folder / name).unlink(missing_ok=True)
            path.touch()
        with atomic_write(folder / _STAMP) as temporary:
            stamp = {"version": _FORMAT_VERSION, "job": job.digest(), "force": force}
            temporary.write_text(json.dumps(stamp))
        with path.open("r+b") as file:
            yield Journal(path, file, *_keep_whole_lines(file))
    shutil.rmtree(folder)


def _folder(output: Path) -> Path:
    return output.with_name(f".{output.name}.unfinished")


def _read_stamp(output: Path) -> dict[str, Any] | None:
    if not (path := _folder(output) / _STAMP).exists():
        return None
    stamp = json.loads(path.read_bytes())
    check_version(f"The unfinished {output}", stamp["version"], _FORMAT_VERSION)
    return stamp


def _can_go_on(output: Path, job: JobIdentity) -> bool:
    """Whether there is a journal to go on with. One of version 1 is moved to where it now goes."""
    stamp, path = _read_stamp(output), _folder(output) / _RECORDS
    if stamp is None:
        return False
    if stamp["job"] != job.digest(stamp["version"]):
        raise AstralError(
            f"{output} was begun with other input files, options or model, or one of them has "
            "changed since. Leave out --resume to start again."
        )
    if stamp["version"] == 1 and not path.exists() and output.is_file():
        shutil.move(output.resolve(), path)
    if stamp["version"] == 1 and job.options.get("redact"):
        log.info("The release that began this job hid less, so it starts again.")
        return False
    return path.exists()


def _as_in_version_1(settings: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in known or _is_set(value)}


def _is_set(value: object) -> bool:
    """A threshold of 0 is set, since it replaces a stored one."""
    return bool(value) or type(value) in (int, float)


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
