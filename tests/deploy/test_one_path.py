import json

import pytest
import spacy

import astral_allennlp
from tests import ROOT

CALIBRATED = ROOT / "fixtures/archives/calibrated.tar.gz"
AWKWARD = ["", "   ", "Ana  met\tAna", "😀 \u200cAmara\nLindgren in Oslo", "李明 left <b>Lima</b>"]


@pytest.mark.parametrize("with_thresholds", [False, True])
def test_command_line_python_spacy_and_http_give_the_same_entities(
    allennlp, tiny_archive, serve, texts, tmp_path, with_thresholds
):
    archive = CALIBRATED if with_thresholds else tiny_archive
    tagger = astral_allennlp.load(archive)
    texts = [*texts, *AWKWARD, " ".join(texts * 3)]
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n".join(map(json.dumps, records)))
    allennlp("predict", archive, source, "--output-file", target, "--silent")
    expected = list(map(json.loads, target.read_bytes().splitlines()))
    assert sum(len(record["entities"]) for record in expected) > 20

    assert [result.to_dict() for result in tagger.pipe(records)] == expected
    assert serve(tagger).post("/predict", json=records).json() == expected
    nlp = spacy.blank("en")
    nlp.add_pipe("astral", config={"model": str(archive)})
    for doc, record in zip(nlp.pipe(texts), expected, strict=True):
        entities, attrs = record["entities"], doc.spans["astral"].attrs
        assert attrs["offsets"] == [(e["start"], e["end"], e["label"]) for e in entities]
        assert attrs["scores"] == [e["score"] for e in entities]
        if doc.text not in AWKWARD:
            assert [(e.text, e.label_, e._.astral_score) for e in doc.ents] == [
                (e["text"], e["label"], e["score"]) for e in entities
            ]
