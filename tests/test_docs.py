"""Runs the examples in the README and the docs, and checks what they print.

Each page starts in a folder with nothing but what `astral init` writes. The lines under a `$` in a
`console` block must be in that command's output, in order: there, a number stands for any number,
since the runs here are short, and `…` stands for anything. A `pycon` block is a doctest, a `python`
block has only to run, and an `sh` block is too slow to run.
"""

import doctest
import logging
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from astral_allennlp.cli.commands.training.init import init
from astral_allennlp.cli.main import build_app
from tests import ROOT

README = ROOT / "README.md"
PAGES = [
    README,
    ROOT / "CHANGELOG.md",
    ROOT / "fixtures/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
BLOCK = re.compile(r"^```(console|python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
#: A prompt's line, with any lines that a backslash or a here-document adds; then its output.
COMMAND = re.compile(
    r"^\$ (.*<<'?(\w+)'?\n(?:.*\n)*?\2|(?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE
)
USES_ENGLISH = re.compile(
    r"""astral tag (?!.*--model)|\ben\b(?!["']\)\s*$)|load\((?:"en|\))|add_pipe""", re.MULTILINE
)
#: Makes `astral train` as short as the copies of the configs are made below.
SHORT_RUN = ["--set", "epochs=1", "--set", "min_batches=0"]


def shows(output, shown):
    """Whether `output` has the lines that a page shows, in their order."""

    def pattern(line):
        parts = re.split(r"(\s*…\s*|\d[\d,.]*\d|\d|\s+)", line.strip())
        return "".join(map(loosen, parts))

    def loosen(part):
        if "…" in part:
            return ".*"
        return r"[\d,.]+" if part[:1].isdigit() else r"\s+" if part.isspace() else re.escape(part)

    lines = iter(output.splitlines())
    wanted = (pattern(line) for line in shown.splitlines() if line.strip(" …"))
    return all(any(re.search(each, line) for line in lines) for each in wanted)


def test_shown_output_is_compared_but_for_its_numbers():
    output = "dev F1   91.2\nWrote 1,204 records to a.csv\n"
    assert shows(output, "dev F1 3\nWrote … a.csv")
    assert not shows(output, "Wrote 2 rows to a.csv")
    assert not shows(output, "Wrote\ndev")


@pytest.fixture
def run(allennlp, capfd, monkeypatch):
    """Gives a command's output. Ours run in this process, which spares each one torch's import."""

    def output_of(command):
        capfd.readouterr()
        is_plain = not re.search(r"[|<>$*]", re.sub(r"'[^']*'|\"[^\"]*\"", "", command))
        words = shlex.split(command.replace("\\\n", " ")) if is_plain else ["bash"]
        with monkeypatch.context() as patch:
            patch.setattr(logging.getLogger(), "handlers", [])  # pytest's own
            while re.match(r"\w+=", words[0]):
                patch.setenv(*words.pop(0).split("=", 1))
            if words[0] == "astral":
                short = SHORT_RUN if words[1] == "train" else []
                assert not build_app()([*words[1:], *short], standalone_mode=False)
            elif words[0] == "allennlp":
                allennlp(*words[1:])
            else:
                subprocess.run(["bash", "-eo", "pipefail", "-c", command], check=True, timeout=600)
        return "".join(capfd.readouterr())

    return output_of


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run_and_print_what_they_show(
    page, run, request, tiny_encoder, tmp_path, monkeypatch
):
    blocks = BLOCK.findall(page.read_text())
    if any(USES_ENGLISH.search(block) for _, block in blocks):
        request.getfixturevalue("default_encoder")
    init(tmp_path)
    for config in tmp_path.glob("training_configs/*.jsonnet"):
        config.write_text(f"({config.read_text()}\n) {{ epochs:: 1, min_batches:: 0 }}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("ASTRAL_ENCODER", str(tiny_encoder))

    names = {}
    for language, block in blocks:
        if language == "console":
            for command, _, shown in COMMAND.findall(block):
                output = run(command)
                assert shows(output, shown), f"$ {command}\n{output}"
        elif language == "python":
            exec(block, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, None)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{target}#{anchor}"


def test_the_readme_leads_to_every_page():
    text = README.read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in text] == []


def table_rows(text):
    """The cells of each row of a page's tables, with no emphasis."""
    rows = re.findall(r"^\|(.*)\|$", text.replace("**", ""), re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")] for row in rows]


def figures(cells):
    """The figure that opens each cell, without its spread or interval."""
    return [found[0] for cell in cells if (found := re.match(r"\d[\d,.]*\d", cell))]


def figures_of(name, page):
    """The figures in the first row of `page` that has the model or config `name`."""
    rows = table_rows((ROOT / page).read_text())
    row = next(row for row in rows if any(cell.endswith(f"`{name}`") for cell in row[:2]))
    return figures(row[1:])


def test_the_readmes_figures_are_those_of_the_pages_that_give_their_method():
    rows = [row for row in table_rows(README.read_text()) if figures(row)]
    assert rows
    for row in rows:
        name = re.search(r"`([^`]+)`", " ".join(row))[1]
        if name.endswith(".jsonnet"):
            page = re.search(r"\((.*)#", row[0])[1]
            config = name.removesuffix(".jsonnet")
            _dev_f1, *expected = figures_of(config, page)
            if page.endswith("results.md"):  # the paper's figure stands beside its full model
                above = (ROOT / page).read_text().partition(f"| `{config}` |")[0]
                expected.append([r for r in table_rows(above) if r[0] == "ATGC"][-1][-1])
        else:
            expected = [*figures_of(name, "docs/en.md"), figures_of(name, "docs/speed.md")[0]]
        assert figures(row) == expected, row
