"""Takes suggestions through a real Label Studio and back, and checks what becomes gold.

    make label-studio

It starts Label Studio on the loopback address, with an empty database and no telemetry, imports
what `astral suggest` wrote, and plays the annotator through the API with the sample's labels. Some
tasks are corrected, one is skipped, one is left as a draft, and the rest are never opened.
"""

import argparse
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.parsing.character_spans import character_spans
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.text.document import Document, Sentence, Span

FIXTURES = Path(__file__).parent.parent / "fixtures"
TASKS, CORRECTED = 8, 4
EXPORTS = {"JSON": "export.json", "JSON_MIN": "export.min.json", "CSV": "export.csv"}
#: Fields that a tool, or our reader, could take for its own.
FIELDS = {"answer": "accept", "annotations": 2, "meta": "from the sample"}
NO_TELEMETRY = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
}
SECONDS_TO_START = 600

Gold = dict[str, list[Span]]


def write_pool(path: Path) -> Gold:
    """Returns each text's entities. The first has an emoji, which tools count differently."""
    words = "🚀", "Zoë", "Ortiz", "left", "Lima", "today", "."
    hard = Document.from_sentences([Sentence(words, (Span(1, 3, "PER"), Span(4, 5, "LOC")))])
    sample = read_corpus(FIXTURES / "sample/dev.conll").documents
    documents = [hard, *(d.excerpt([s]) for d in sample for s in d.sentences)][:TASKS]
    records = (
        {"id": f"note-{number // 2}", "tokens": document.words, **FIELDS}
        for number, document in enumerate(documents)
    )
    path.write_text("".join(map(dump_line, records)), encoding="utf-8")
    return {document.text: character_spans(document) for document in documents}


@contextmanager
def label_studio(program: Path, log: Path) -> Iterator[httpx.Client]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(20)
    command = [program, "start", "--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Token {token}"},
        timeout=120,
        trust_env=False,  # so that no proxy is used
    )
    with TemporaryDirectory() as home, log.open("w") as output, client:
        environment = {
            **NO_TELEMETRY,
            "PATH": os.environ["PATH"],
            "HOME": home,
            "LABEL_STUDIO_USERNAME": "annotator@example.org",
            "LABEL_STUDIO_PASSWORD": secrets.token_hex(20),
            "LABEL_STUDIO_USER_TOKEN": token,
        }
        command.append("--enable-legacy-api-token")
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output, cwd=home)
        try:
            deadline = time.monotonic() + SECONDS_TO_START
            while not is_up(client):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Label Studio did not start. See {log}.")
                time.sleep(1)
            yield client
        finally:
            server.terminate()
            server.wait()


def is_up(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health/").is_success
    return False


def call(client: httpx.Client, method: str, path: str, **arguments: Any) -> httpx.Response:
    response = client.request(method, f"/api/{path}", **arguments)
    if not response.is_success:
        sys.exit(f"{method} {path} gave {response.status_code}: {response.text[:1000]}")
    return response


def import_tasks(client: httpx.Client, tasks: Path) -> str:
    """Makes a project as a user would, from our two files. Returns its path in the API."""
    settings = {"title": "astral", "label_config": tasks.with_suffix(".config.xml").read_text()}
    project = f"projects/{call(client, 'POST', 'projects/', json=settings).json()['id']}"
    upload = {"file": (tasks.name, tasks.read_bytes())}
    counts = call(client, "POST", f"{project}/import", files=upload).json()
    found = [counts[f"{kind}_count"] for kind in ("task", "prediction", "annotation")]
    assert found == [TASKS, TASKS, 0], counts
    shown = call(client, "GET", f"{project}/next/").json()
    assert shown["predictions"], "the annotator is not shown the pre-annotations"
    return project


def annotate(client: httpx.Client, project: str, gold: Gold) -> Gold:
    """Returns the entities of the texts that were reviewed."""
    in_pool_order = list(gold)
    tasks = call(client, "GET", f"{project}/tasks/").json()
    tasks.sort(key=lambda task: in_pool_order.index(task["data"]["text"]))
    changed = 0
    for task in tasks[:CORRECTED]:
        text, suggested = task["data"]["text"], task["predictions"][0]["result"]
        values = [
            {"start": s.start, "end": s.end, "text": text[s.start : s.end], "labels": [s.label]}
            for s in gold[text]
        ]
        result = [region for region in suggested if region["value"] in values]
        added = [value for value in values if all(r["value"] != value for r in result)]
        changed += len(added) + len(suggested) - len(result)
        control = {"from_name": "label", "to_name": "text", "type": "labels"}
        result += [{**control, "value": value} for value in added]
        call(client, "POST", f"tasks/{task['id']}/annotations/", json={"result": result})
    assert changed, "the model made no mistake, so no correction was tested"
    for task, (kind, extra) in zip(
        tasks[CORRECTED:], [("annotations/", {"was_cancelled": True}), ("drafts", {})], strict=False
    ):
        body = {"result": task["predictions"][0]["result"], **extra}
        call(client, "POST", f"tasks/{task['id']}/{kind}", json=body)
    print(f"Corrected {changed} entities in {CORRECTED} of {TASKS} tasks.")
    return {text: gold[text] for text in in_pool_order[:CORRECTED]}


def astral(*arguments: object) -> None:
    subprocess.run([Path(sys.executable).with_name("astral"), *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="label-studio, in an environment of its own")
    parser.add_argument("out", type=Path, help="a new folder, for the tasks, exports and model")
    arguments = parser.parse_args()
    out = arguments.out
    out.mkdir(parents=True)

    pool, tasks, run = out / "pool.jsonl", out / "tasks.json", out / "run"
    gold = write_pool(pool)
    lite = FIXTURES / "archives/lite.tar.gz"
    astral("suggest", pool, "--model", lite, "-n", TASKS, "-o", tasks, "--force")
    with label_studio(arguments.program.absolute(), out / "label-studio.log") as client:
        project = import_tasks(client, tasks)
        reviewed = annotate(client, project, gold)
        for kind, name in EXPORTS.items():
            wanted = {"exportType": kind, "download_all_tasks": "true"}
            (out / name).write_bytes(
                call(client, "GET", f"{project}/export", params=wanted).content
            )

    for name in EXPORTS.values():
        documents = read_corpus(out / name).documents
        assert {each.text: character_spans(each) for each in documents} == reviewed, name
        print(f"{name}: the {len(documents)} reviewed tasks are gold, and no other is.")
    astral("train", out / EXPORTS["JSON"], "-o", run, "--config", "lite", "--set", "epochs=1")
    trained_on = read_manifest(run / "model.tar.gz").data["train"]
    assert 0 < trained_on.documents <= CORRECTED, trained_on
    print(f"Trained on {trained_on.documents} tasks. The round trip holds.")


if __name__ == "__main__":
    main()
