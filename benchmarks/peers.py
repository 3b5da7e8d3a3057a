"""Gives each peer an environment of its own, and races contenders, each in its own process."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from more_itertools import constrained_batches

from astral_allennlp.text.document import Document

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
#: Where we use a library too, the peer gets our version of it. spaCy has an environment of its own
#: because it imports torch if that is installed, which would slow its start.
_REQUIREMENTS = {
    "spacy": [f"spacy=={version('spacy')}"],
    "presidio": [f"spacy=={version('spacy')}", "presidio-analyzer==2.2.366"],
    "flair": [f"torch=={version('torch').partition('+')[0]}", "flair==0.15.1"],
}

Part = Sequence[Document]


def python_of(library: str, out: Path) -> Path:
    """Installs the peer the first time."""
    if library not in _REQUIREMENTS:
        return Path(sys.executable)
    home = out / "environments" / library
    if not (home / "installed").exists():
        print(f"installing {library}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", *_REQUIREMENTS[library]], check=True)
        (home / "installed").touch()
    return home / "bin/python"


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_megabytes: float
    note: Any


@dataclass(frozen=True)
class Contender:
    """The function `work` of `contenders/with_<library>.py`, and the settings to tune it over."""

    library: str
    work: str
    job: dict[str, Any] = field(default_factory=dict)
    settings: tuple[Any, ...] = (None,)

    @contextmanager
    def running(self, out: Path) -> Iterator[Any]:
        """Gives a function from a part of the text and a setting to their `Usage`."""
        worker = Path(__file__).parent / "contenders/worker.py"
        name, log = f"with_{self.library}:{self.work}", out / "contenders.log"
        command = [python_of(self.library, out), worker, name, json.dumps(self.job, default=str)]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (
            log.open("a") as errors,
            subprocess.Popen(command, stderr=errors, env=os.environ | ONE_THREAD, **pipes) as child,
        ):

            def ask(part: Part, setting: Any) -> Usage:
                documents = [
                    {"text": each.text, "sentences": [s.words for s in each.sentences]}
                    for each in part
                ]
                print(json.dumps([documents, setting]), file=child.stdin, flush=True)
                return Usage(*json.loads(child.stdout.readline() or sys.exit(f"{name}: see {log}")))

            yield ask

    def tune(self, part: Part, out: Path) -> Any:
        """The fastest setting. It is found in another process, whose memory is not counted."""
        if len(self.settings) == 1:
            return self.settings[0]
        with self.running(out) as ask:
            ask(part, self.settings[0])
            return min(self.settings, key=lambda setting: ask(part, setting).seconds)

    def start(self, part: Part, out: Path) -> Usage:
        """From starting its process to its first answer, by the wall clock."""
        python_of(self.library, out)
        begun = time.perf_counter()
        with self.running(out) as ask:
            peak = ask(part, self.settings[0]).peak_megabytes
            return Usage(time.perf_counter() - begun, peak, None)


def parts(documents: Iterable[Document], words: int, count: int) -> list[Part]:
    """Each round has text of its own, so that no cache of words or tokens has met it."""
    batches = constrained_batches(documents, words, get_len=lambda d: len(d.words), strict=False)
    if len(found := list(islice(batches, count))) < count:
        sys.exit(f"error: the text is too small for {count} parts of {words:,} words")
    return found


def race(entries: Mapping[str, tuple[Contender, list[Part]]], out: Path) -> dict[str, list[Usage]]:
    """Each is tuned and warms up on its first part. Then they take turns, a part to a round."""
    with ExitStack() as stack:
        rounds = []
        for name, (contender, (tuning, *others)) in entries.items():
            best = contender.tune(tuning, out)
            ask = stack.enter_context(contender.running(out))
            ask(tuning, best)
            print(f"{name} is ready, with the setting {best}", file=sys.stderr)
            rounds.append(map(ask, others, [best] * len(others)))
        by_round = list(zip(*rounds, strict=True))
    return dict(zip(entries, map(list, zip(*by_round, strict=True)), strict=True))


def run_command(program: str, *arguments: object, **variables: str) -> tuple[Usage, float]:
    """The CPU time and peak memory of one of our commands, and its seconds by the wall clock.

    The time includes that of its workers, and the memory is that of its largest process.
    """
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    begun = time.perf_counter()
    child = subprocess.Popen(command, stdout=2, env=os.environ | ONE_THREAD | variables)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"error: {program} {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Usage(usage.ru_utime + usage.ru_stime, megabytes, None), time.perf_counter() - begun


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spread(ours: Sequence[float], theirs: Sequence[float]) -> tuple[str, str]:
    ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
    low, middle, high = (f"{f(ratios):.3g}" for f in (min, statistics.median, max))
    return f"{middle}×", f"{low}–{high}"
