import json
from pathlib import Path

import pytest

from tests import run_astral


@pytest.fixture
def tag(list_tagger, tmp_path, monkeypatch):
    """Runs `astral tag` in an empty folder, over a stand-in for the network."""

    def load(path, device, precision="auto", **options):
        return list_tagger(**options)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("astral_allennlp.deploy.bulk.job.StoredTagger", load)

    def run(arguments, stdin=None, **files):
        for name, content in files.items():
            Path(name.replace("_", ".")).write_text(content, encoding="utf-8")
        result = run_astral(f"tag --model en-fast {arguments}", stdin)
        result.records = lambda: list(map(json.loads, result.stdout.splitlines()))
        return result

    return run
