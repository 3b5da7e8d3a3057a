import json

import pytest

from astral_allennlp.deploy.spacy.storage import ComponentFiles


@pytest.mark.parametrize(
    ("version", "stored", "expected"),
    [
        (2, {"contacts": "rules-0.csv"}, {"contacts": "{}/rules-0.csv"}),
        (
            3,
            {"contacts": "contacts", "DRUG=a.txt": "DRUG=rules-1.txt"},
            {"contacts": "contacts", "DRUG=a.txt": "DRUG={}/rules-1.txt"},
        ),
    ],
)
def test_each_format_of_a_saved_pipeline_finds_its_rules(tmp_path, version, stored, expected):
    (tmp_path / "component.json").write_text(
        json.dumps({"format_version": version, "rules": stored})
    )
    rules = ComponentFiles.from_folder(tmp_path, None).rules
    assert rules == {name: each.format(tmp_path) for name, each in expected.items()}
