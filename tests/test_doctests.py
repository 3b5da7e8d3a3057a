"""Runs the examples in the package's docstrings."""

import doctest
import re
from importlib import import_module

import pytest

import astral_allennlp
from tests import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "astral_allennlp").rglob("*.py"))
}
USES_A_MODEL = re.compile(r">>> .*\b(tagger|load|tag_files)\b")


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if ">>>" in source])
def test_the_examples_give_what_they_show(name, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"load": astral_allennlp.load}
    if USES_A_MODEL.search(SOURCES[name]):
        names["tagger"] = request.getfixturevalue("english")
    module = import_module(name)
    failed, tried = doctest.testmod(module, extraglobs=names, optionflags=doctest.ELLIPSIS)
    assert tried and not failed


@pytest.mark.parametrize("name", sorted(set(astral_allennlp.__all__) - {"AstralError"}))
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(astral_allennlp, name).__doc__
