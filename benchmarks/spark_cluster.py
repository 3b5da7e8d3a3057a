"""Checks `add_entities` on a real Spark with two executors, one of which is killed in mid-job.

    make spark [MODEL=a-student.tar.gz]

The cluster listens on the loopback address alone. Every result is compared with that of a tagger
in this process, and `spark_daemon.py` logs each load and each batch on the executors.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.errors import PythonException
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F
from spark_daemon import LOG_VARIABLE, PAUSE_TEXT, read_events

import astral_allennlp
from astral_allennlp.archive.location import ARCHIVE_NAME, find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.deploy.spark import add_entities

HERE = Path(__file__).parent.absolute()
LINES = (HERE.parent / "fixtures/sample/unlabelled.jsonl").read_bytes().splitlines()
TEXTS = [json.loads(line)["text"] for line in LINES]
TEXTS += [None, "", " \n", "🚀 Zoë Ortiz sold a flux widget in Lima, at zoe@example.org."]
LOOPBACK = "127.0.0.1"
ROWS, PARTITIONS, BATCH_ROWS = 2400, 12, 50


def start_cluster(folder: Path, connect_port: int) -> SparkSession:
    (log := folder / "events.jsonl").touch()
    os.environ |= {
        LOG_VARIABLE: str(log),
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent)]),
    }
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.log.level": "OFF",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.python.daemon.module": "spark_daemon",
        "spark.sql.execution.arrow.maxRecordsPerBatch": BATCH_ROWS,
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": connect_port,
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def table_of(spark: SparkSession, texts: list[str | None], partitions: int):
    """Its `id` is each text's position. It is built in the JVM, so no other Python code runs."""
    cells = F.from_json(F.lit(json.dumps(texts)), "array<string>")
    return spark.range(0, len(texts), 1, partitions).withColumn("text", F.get(cells, "id"))


def expected(model: Path, texts: list[str | None], **options) -> list[list[dict]]:
    results = astral_allennlp.load(model, **options).pipe(text or "" for text in texts)
    return [result.to_dict()["entities"] for result in results]


def check_entities(rows: list[Row], column: str, wanted: list[list[dict]]) -> None:
    """Scores are rounded to four places, and the last may depend on what shared a batch."""
    assert [row.id for row in rows] == list(range(len(wanted))), "rows were lost or repeated"
    for row, entities in zip(rows, wanted, strict=True):
        for found, entity in zip(row[column], entities, strict=True):
            assert found.asDict() | {"score": entity["score"]} == entity, (found, entity)
            assert abs(found.score - entity["score"]) < 2e-4, (found, entity)


def survive_a_killed_executor(spark: SparkSession, model: Path, folder: Path) -> None:
    texts = [TEXTS[number % len(TEXTS)] for number in range(ROWS)]
    texts[ROWS // 2 + 2 * BATCH_ROWS] = PAUSE_TEXT  # in the third batch of a task
    (rules := folder / "my rules #1.csv").write_text("label,pattern\nPRODUCT,flux widget\n")
    options = {"rules": [rules, "contacts"], "threshold": {"PER": 0.3}}
    wanted = expected(model, texts, **options)
    tagged = add_entities(table_of(spark, texts, PARTITIONS), model, **options)
    rules.unlink()  # so that the executors can have only the copy that was shipped

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(tagged.collect)
        while not read_events("pause"):
            assert not job.done(), f"the job ended before its pause: {job.exception()}"
            time.sleep(0.2)
        killed = read_events("pause")[0]["executor"]
        os.kill(killed, signal.SIGKILL)
        rows = job.result()

    assert tagged.columns == ["id", "text", "entities"]
    assert [row.text for row in rows] == texts
    check_entities(rows, "entities", wanted)
    batches = read_events("batch")
    repeated = sum(event["rows"] for event in batches) - ROWS
    assert repeated > 0, "the killed executor had no work in hand"
    assert {event["executor"] for event in batches} > {killed}
    print(f"An executor was killed, and {repeated} rows were tagged again.")
    print(f"All {ROWS:,} rows equal the tagger's own, with {sum(map(len, wanted)):,} entities.")

    loads = Counter(event["worker"] for event in read_events("load"))
    assert loads == dict.fromkeys((event["worker"] for event in batches), 1), loads
    assert len(loads) <= 3, "there should be a worker for each executor, and for the replacement"
    assert {(event["torch"], event["threads"]) for event in batches} == {(False, "1")}
    print(f"{len(loads)} workers tagged {len(batches)} batches. Each loaded once, with no torch.")


def tell_apart_two_models_at_one_path(spark: SparkSession, model: Path, folder: Path) -> None:
    shutil.copyfile(model, path := folder / ARCHIVE_NAME)
    tagged = add_entities(table_of(spark, TEXTS, 1), folder, output_column="old.model")
    manifest = read_manifest(model)
    strict = replace(manifest, thresholds=dict.fromkeys(manifest.labels, 1.0))
    with unpacked(model) as contents:
        write_archive(Path(contents), path, manifest=strict)
    rows = add_entities(tagged, folder, output_column="new").collect()
    before, after = expected(model, TEXTS), expected(path, TEXTS)
    assert before != after
    check_entities(rows, "old.model", before)
    check_entities(rows, "new", after)
    print("A model that was replaced in place gave its own entities, and so did the old one.")


def report_bad_rows(spark: SparkSession, model: Path) -> None:
    cells = F.array(F.lit(TEXTS[-1]), F.unhex(F.lit("41FF")).cast("string"))
    table = spark.range(0, 2, 1, 1).withColumn("a.note", F.get(cells, "id"))
    tagged = add_entities(table, model, "a.note", error_column="error")
    good, bad = tagged.select("id", "entities", "error").collect()
    check_entities([good], "entities", expected(model, TEXTS[-1:]))
    assert (good.error, bad.entities) == (None, None) and "UTF-8" in bad.error
    try:
        add_entities(table, model, "a.note").collect()
    except PythonException as error:
        assert "error_column" in str(error)
    else:
        raise AssertionError("a bad row passed in silence")
    print("A bad row fails the job, or is explained in the error column.")


def explode_and_cut_out(spark: SparkSession, model: Path) -> None:
    """The query of docs/spark.md. One text has an emoji, which the JVM stores as two units."""
    batches_before = len(read_events("batch"))
    found = add_entities(table_of(spark, TEXTS, 1), model).select(
        "text", F.explode("entities").alias("e")
    )
    rows = found.selectExpr("e.text", "substring(text, e.start + 1, e.end - e.start)").collect()
    assert "Lima" in dict(rows) and all(name == cut for name, cut in rows)
    assert sum(event["rows"] for event in read_events("batch")[batches_before:]) == len(TEXTS)
    print("Spark's substring agrees with the offsets, and explode tags no row twice.")


def redact_every_column(spark: SparkSession, model: Path) -> None:
    table = spark.sql(
        """SELECT 482913 AS id, 'Ana Silva left.' AS Text, 2125550147 AS `a.phone`, 3 AS items,
        DATE'1980-03-14' AS born, TIMESTAMP'2021-03-14 09:30:00' AS sent, 12.50 AS price,
        TIMESTAMP_NTZ'2021-03-14 09:30:00' AS seen, array(named_struct('by', 'Ana Silva')) AS edits,
        map('ana@example.org', 1) AS votes"""
    )
    redacted = add_entities(table, model, redact=True, keep="id")
    assert redacted.dtypes[:-1] == table.dtypes
    (row,) = redacted.drop("entities").collect()
    wanted = 482913, "[PER] left.", None, 3, None, None, 12.5, None, [("[PER]",)], {"[EMAIL]": 1}
    assert row == wanted, row
    print("Redaction covers every column that is not kept, and each keeps its type.")


def tag_through_spark_connect(port: int, model: Path) -> None:
    with SparkSession.builder.remote(f"sc://{LOOPBACK}:{port}").getOrCreate() as spark:
        table = table_of(spark, TEXTS, 1)
        add_entities(table, model, rules="contacts")  # a notebook's cell may be run twice
        rows = add_entities(table, model, rules="contacts").collect()
    check_entities(rows, "entities", expected(model, TEXTS, rules="contacts"))
    print("Spark Connect gives the same entities.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=find_model, help="a student, which runs without torch")
    model = parser.parse_args().model
    with socket.create_server((LOOPBACK, 0)) as unused:
        port = unused.getsockname()[1]
    with TemporaryDirectory() as folder, start_cluster(Path(folder), port) as spark:
        print(f"Spark {spark.version}")
        survive_a_killed_executor(spark, model, Path(folder))
        tell_apart_two_models_at_one_path(spark, model, Path(folder))
        report_bad_rows(spark, model)
        explode_and_cut_out(spark, model)
        redact_every_column(spark, model)
        # One process cannot hold both kinds of session.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as client:
            client.submit(tag_through_spark_connect, port, model).result()


if __name__ == "__main__":
    main()
