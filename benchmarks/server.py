"""What share of batch throughput `astral serve` holds when each record is a request of its own.

Run as `python benchmarks/server.py MODEL RECORDS.jsonl`. In each round this process tags all the
records with `Tagger.pipe` while the server idles, and clients on loopback send the same records,
each waiting for its answer before it sends another. The two take turns at going first.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy

import astral_allennlp
from astral_allennlp.sources.json_lines import read_json_lines


@dataclass(frozen=True)
class Reply:
    seconds: float
    #: None if the request failed.
    body: bytes | None


@contextmanager
def serving(model: str) -> Iterator[int]:
    """Runs the real command, and gives its port."""
    command = [Path(sys.executable).with_name("astral"), "serve", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            announcement = server.stdout.readline() or sys.exit("the server did not start")
            yield int(announcement.rpartition(":")[2])
        finally:
            server.terminate()


async def send_all(port: int, lines: list[bytes], clients: int) -> list[Reply]:
    """Bare sockets, because an HTTP library would take a share of the server's cores."""
    waiting, replies = enumerate(lines), [Reply(numpy.nan, None)] * len(lines)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, line in waiting:
            started = time.perf_counter()
            head = b"POST /predict HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n"
            writer.write(head % len(line) + line)
            try:
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            except (OSError, EOFError):
                break
            succeeded = head.split()[1] == b"200"
            replies[number] = Reply(time.perf_counter() - started, body if succeeded else None)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return replies


def spread(values: list[float], style: str) -> str:
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:{style}} (from {low:{style}} to {high:{style}})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("records", help="JSON Lines, as `allennlp predict` takes")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limit", type=int, help="use only this many records")
    options = parser.parse_args()
    lines = [line.encode() for _, line in islice(read_json_lines(options.records), options.limit)]

    with serving(options.model) as port:
        tagger = astral_allennlp.load(options.model)
        sides = {
            "batch": lambda some: list(tagger.pipe(map(json.loads, some))),
            "server": lambda some: asyncio.run(send_all(port, some, options.clients)),
        }
        for side in sides.values():
            side(lines[: options.clients])  # warms up
        rates: dict[str, list[float]] = {name: [] for name in sides}
        latencies, failed, differing = [], 0, 0
        for number in range(options.rounds):
            results, seconds = {}, {}
            for name in sorted(sides, reverse=number % 2 == 1):
                started = time.perf_counter()
                results[name] = sides[name](lines)
                seconds[name] = time.perf_counter() - started
            words = sum(len(result.words) for result in results["batch"])
            for name in sides:
                rates[name].append(words / seconds[name])
            for result, reply in zip(results["batch"], results["server"], strict=True):
                if reply.body is None:
                    failed += 1
                    continue
                latencies.append(1000 * reply.seconds)
                differing += json.loads(reply.body)["tags"] != list(result.tags)
            ratio = seconds["batch"] / seconds["server"]
            print(f"round {number + 1}: {ratio:.1%}", file=sys.stderr)

    ratios = [ours / batch for ours, batch in zip(rates["server"], rates["batch"], strict=True)]
    median, tail = numpy.percentile(latencies, [50, 99])
    print(
        f"{len(lines):,} records, {words:,} words, {options.clients} clients, "
        f"{options.rounds} rounds"
    )
    for name in sides:
        print(f"{name} words/s: {spread(rates[name], ',.0f')}")
    print(f"server / batch: {spread(ratios, '.1%')}")
    print(f"failed requests: {failed} of {options.rounds * len(lines):,}")
    print(f"answers with other tags than the batch's: {differing}")
    print(f"latency: median {median:,.0f} ms, 99th percentile {tail:,.0f} ms")


if __name__ == "__main__":
    main()
