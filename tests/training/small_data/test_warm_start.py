import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import astral_allennlp
from astral_allennlp.archive.manifest import Card, read_manifest
from astral_allennlp.archive.reading import unpacked
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.training import plan
from astral_allennlp.training.small_data import warm_start
from tests import ROOT

TINY, SAMPLE = ROOT / "fixtures/tiny.jsonnet", ROOT / "fixtures/sample"


def test_each_type_begins_as_the_earlier_one_most_like_it(tiny_archive, tiny_encoder, tmp_path):
    renamed = {"PER": "who", "LOC": "where", "ORG": "PER"}
    lines = (SAMPLE / "train.conll").read_text(encoding="utf-8")
    text = re.sub(r"-(PER|LOC|ORG)$", lambda old: f"-{renamed[old[1]]}", lines, flags=re.M)
    (data := tmp_path / "renamed.conll").write_text(text, encoding="utf-8")
    # With no learning rate to speak of, the weights stay as they began.
    settings = {"encoder": tiny_encoder, "epochs": 1, "min_batches": 0, "learning_rate": 1e-12}
    tagger = astral_allennlp.train(
        data, tmp_path / "run", TINY, warm_start=tiny_archive, folds=0, **settings
    )
    assert set(tagger.labels) == {*renamed.values(), "MISC"}
    old, new = astral_allennlp.load(tiny_archive).backend.model, tagger.backend.model
    torch.testing.assert_close(new.encoder.state_dict(), old.encoder.state_dict())
    for before, after in renamed.items():
        torch.testing.assert_close(
            new.emissions.weight[new.tags.names.index(f"S-{after}")],
            old.emissions.weight[old.tags.names.index(f"S-{before}")],
        )


def test_a_shipped_models_terms_pass_through_both_kinds_of_start(
    tiny_archive, tiny_encoder, tmp_path
):
    card, manifest = Card("A shipped model.", "CC BY-SA 4.0"), read_manifest(tiny_archive)
    assert manifest.inherited_card is None
    shipped, first, second = (tmp_path / name for name in ("shipped.tar.gz", "first", "second"))
    with unpacked(tiny_archive) as folder:
        write_archive(Path(folder), shipped, manifest=replace(manifest, card=card))
    brief = {"epochs": 1, "min_batches": 0, "folds": 0}
    astral_allennlp.train(SAMPLE, first, TINY, encoder=tiny_encoder, warm_start=shipped, **brief)
    astral_allennlp.train(SAMPLE, second, start=first, **brief)
    for run in first, second:
        stored = read_manifest(run / "model.tar.gz")
        assert (stored.card, stored.inherited_card) == (None, card)


def test_workers_agree_on_what_a_type_begins_as(tiny_archive, monkeypatch):
    theirs = Counter({("who", "PER"): 2, ("who", "ORG"): 1, ("what", ""): 1})
    monkeypatch.setattr(warm_start, "from_every_worker", lambda own: [own, theirs])
    model = astral_allennlp.load(tiny_archive).backend.model
    start = plan.StartModel("tiny", tiny_archive, read_manifest(tiny_archive), keeps_types=False)
    assert warm_start.WarmStart(start)._nearest_types(model, []) == {"who": "PER"}


def test_another_network_is_refused(tiny_archive, tiny_encoder, tmp_path):
    settings = {"encoder": tiny_encoder, "warm_start": tiny_archive, "hidden_size": 5}
    with pytest.raises(AstralError, match="the two differ in encoder"):
        astral_allennlp.train(SAMPLE, tmp_path / "run", TINY, **settings)
