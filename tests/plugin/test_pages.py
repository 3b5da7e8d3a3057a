"""Holds the pages about the plugin to its code and its configs."""

import re
import runpy

import pytest
from allennlp.common import Registrable

from tests import ROOT

PAPERS = [("astral.md", "astral.jsonnet"), ("chinese.md", "he_sun.jsonnet")]


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(ROOT / "docs/generate_components.py"))["page"]()


def test_the_reference_is_current(reference):
    stored = (ROOT / "docs/components.md").read_text(encoding="utf-8")
    assert stored == reference, "run `python docs/generate_components.py`"


def test_the_reference_has_every_registered_name(reference):
    names = {name for kind in Registrable._registry.values() for name in kind}
    assert not {n for n in names if n.startswith("astral_") and f"[`{n}`]" not in reference}


@pytest.mark.parametrize(("page", "example"), PAPERS)
def test_a_papers_page_shows_its_short_example_whole(page, example):
    config = (ROOT / "training_configs/examples" / example).read_text(encoding="utf-8")
    assert f"```jsonnet\n{config}```" in (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert len(config.splitlines()) <= 60
    assert "import" not in config


@pytest.mark.parametrize("page", dict(PAPERS))
def test_the_table_of_equations_names_only_what_is_registered(page, reference):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    last_cells = re.findall(r"^\|.*\.py\).*\|(.*)\|$", text, re.MULTILINE)
    names = re.findall(r"`(\w+)`", " ".join(last_cells))
    assert names
    assert not [name for name in names if f"[`{name}`]" not in reference]
