"""How the cost of `astral index` grows, how much of it is merging, and how fast the page searches.

    python benchmarks/indexing.py stories.jsonl.gz runs/indexing

Each record's `text` is first saved as a file. Each case is the real command, on one thread. Times
are the CPU's, and include start-up. The page's are those of the browser's main thread.
"""

import json
import shutil
import statistics
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer
from peers import row, run_command
from playwright.sync_api import sync_playwright

from astral_allennlp.sources.json_lines import read_json_lines

#: Each is typed a letter at a time. One letter matches the most names, and costs the most.
QUERIES = "a", "e", "bank of japan", "volcker paul", "inc", "zzz"
#: Ends once the new list is laid out.
SEARCH = """query => {
  const box = document.getElementById("search");
  box.value = query;
  box.dispatchEvent(new Event("input"));
  document.getElementById("list").getBoundingClientRect();
}"""


def save_as_files(texts: Sequence[str], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"{number:06}.txt").write_text(text, encoding="utf-8")
    return folder


def measure(case: str, stories: int, *arguments: object) -> None:
    cost, _ = run_command("astral", *arguments)
    figures = f"{cost.seconds:.1f}", f"{1000 * cost.seconds / stories:.2f}"
    row(case, f"{stories:,}", *figures, f"{cost.peak_megabytes:.0f}")


def time_searches(page: Path) -> None:
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def milliseconds_used() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        tab.goto(page.resolve().as_uri())
        used = [milliseconds_used()]
        for query in (whole[:end] for whole in QUERIES for end in range(1, len(whole) + 1)):
            tab.evaluate(SEARCH, query)
            tab.evaluate("new Promise(requestAnimationFrame)")
            used.append(milliseconds_used())
    opening, times = used[0], [after - before for before, after in pairwise(used)]
    print(
        f"\nThe page is {page.stat().st_size / 1e6:.1f} MB, and opens in {opening:.0f} ms. Of "
        f"{len(times)} searches the median takes {statistics.median(times):.0f} ms, "
        f"and the slowest {max(times):.0f} ms."
    )


def main(
    stories: Annotated[Path, typer.Argument(help="JSON Lines with `text`, perhaps gzipped.")],
    out: Annotated[Path, typer.Argument(help="For scratch files.")],
) -> None:
    """Index a tenth of the stories and all of them, then tag and merge them in two steps."""
    texts = [json.loads(line)["text"] for _, line in read_json_lines(stories)]
    page, tagged = out / "index.html", out / "tagged.jsonl"
    to_page = "-o", page, "--force"
    row("Case", "Stories", "CPU seconds", "ms a story", "Peak MB")
    row(*["---"] * 5)
    for chosen in (texts[::10], texts):
        folder = save_as_files(chosen, out / "stories")
        measure("Files to the page", len(chosen), "index", folder, "--model", "en-fast", *to_page)
    tagged.unlink(missing_ok=True)
    measure("Tagging alone", len(texts), "tag", folder, "--model", "en-fast", "-o", tagged)
    measure("Merging and the page alone", len(texts), "index", tagged, *to_page)
    time_searches(page)


if __name__ == "__main__":
    typer.run(main)
