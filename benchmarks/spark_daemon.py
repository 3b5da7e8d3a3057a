"""Spark's own parent of Python workers, with a log of what they do, for `spark_cluster.py`."""

import json
import os
import sys
import time
from pathlib import Path

from astral_allennlp.loading import StoredTagger

#: The environment variable that names the log.
LOG_VARIABLE = "ASTRAL_SPARK_LOG"
#: The first worker to meet this text waits there, so its executor is surely killed in mid-task.
PAUSE_TEXT = "Ana Silva is waiting in Lima."
SECONDS_TO_WAIT = 600


def read_events(kind: str) -> list[dict]:
    *lines, _unfinished = Path(os.environ[LOG_VARIABLE]).read_text().split("\n")
    return [event for event in map(json.loads, lines) if event["kind"] == kind]


def watch_taggers(executor: int) -> None:
    load, try_to_tag = StoredTagger.__init__, StoredTagger.try_to_tag

    def log(kind: str, tagger: StoredTagger, rows: int = 0) -> None:
        event = {"kind": kind, "executor": executor, "worker": os.getpid(), "rows": rows}
        event |= {"model": tagger.path.name, "torch": "torch" in sys.modules}
        event |= {"threads": os.environ.get("OMP_NUM_THREADS")}
        with Path(os.environ[LOG_VARIABLE]).open("a") as file:
            file.write(json.dumps(event) + "\n")

    def load_and_log(self, *arguments, **options):
        load(self, *arguments, **options)
        log("load", self)

    def log_and_tag(self, documents):
        if any(each.text == PAUSE_TEXT for each in documents) and not read_events("pause"):
            log("pause", self)
            time.sleep(SECONDS_TO_WAIT)
        log("batch", self, len(documents))
        return try_to_tag(self, documents)

    StoredTagger.__init__, StoredTagger.try_to_tag = load_and_log, log_and_tag


if __name__ == "__main__":
    from pyspark import daemon

    watch_taggers(executor=os.getppid())  # an executor's JVM starts this process
    daemon.manager()
