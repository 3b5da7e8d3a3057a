import json
import subprocess
import sys

import pytest

from astral_allennlp.errors import AstralError

TRAIN = "Ana B-PER\nleft O\n\nhi O\nBo I-PER\n\nCy I-PER\nwon ?\n"


def test_counts_choices_and_repairs_are_printed(astral, tmp_path):
    (tmp_path / "a").write_text(TRAIN)
    assert astral("check", "a").stdout.splitlines() == [
        "a: 3 documents, 3 sentences, 6 tokens, 3 entities, 1 tagged ?",
        "  read as columns, BIO tags, words in column 1, tags in column 2",
        "          3  PER",
        "warning: a:5: tags that break the BIO scheme were read as conlleval reads them "
        "(2 cases: 'O I-PER')",
        "  on lines 5, 7",
    ]


def test_json_has_the_counts_and_every_repaired_line(astral, tmp_path):
    (tmp_path / "a").write_text(TRAIN)
    found = json.loads(astral("check", "a", "--json").stdout)
    assert [found[key] for key in ("documents", "sentences", "tokens", "entities")] == [3, 3, 6, 3]
    assert (found["types"], len(found["warnings"])) == ({"PER": 3}, 1)
    assert found["repairs"][0]["lines"] == [5, 7]


def test_a_folder_of_splits_is_checked_for_unseen_types_and_shared_sentences(astral, tmp_path):
    (tmp_path / "train.conll").write_text("Ana B-PER\nleft O\n\nhi O\n")
    (tmp_path / "dev.conll").write_text("Ana B-PER\nleft O\n\nLima B-LOC\n")
    found = json.loads(astral("check", ".", "--json").stdout)
    assert (found["entities"], list(found["splits"])) == (3, ["train", "dev"])
    assert found["warnings"] == [
        "dev has types that train lacks, which will score 0: 'LOC' (1)",
        "dev shares 1 of its 2 sentences with train; the longest is 'Ana left'",
    ]
    assert all(warning in astral("check", ".").stdout for warning in found["warnings"])


def test_reading_options_reach_the_reader(astral, tmp_path):
    (tmp_path / "a").write_bytes("x Perú 1 0\n".encode("cp1252"))
    with pytest.raises(AstralError, match="--encoding"):
        astral("check", "a")
    options = ["--encoding", "cp1252", "--word-column", "2", "--tag-column", "-2"]
    found = json.loads(
        astral("check", "a", "--json", *options, "--labels", "['O', 'B-LOC']").stdout
    )
    assert (found["word_column"], found["tag_column"], found["types"]) == (2, 3, {"LOC": 1})


def test_spacy_is_imported_only_for_raw_text_and_torch_never(tmp_path):
    (tmp_path / "a.conll").write_text(TRAIN)
    (tmp_path / "b.jsonl").write_text('{"text": "Ana left", "label": [[0, 3, "PER"]]}\n' * 3)
    script = """
import importlib.util, sys
from astral_allennlp.cli.main import build_app

def loaded_after(*commands):
    for command in commands:
        build_app()(command.split(), standalone_mode=False)
    return {"spacy", "torch", "allennlp"} & sys.modules.keys()

assert loaded_after("check a.conll", "convert a.conll c.jsonl", "split c.jsonl d") == set()
assert loaded_after("convert b.jsonl e.spacy", "check e.spacy", "split b.jsonl f") == {"spacy"}
assert importlib.util.find_spec("torch")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_nested_entities_are_counted_apart(astral, tmp_path):
    record = {"text": "Bank of Peru", "entities": [[0, 12, "ORG"], [8, 12, "LOC"]]}
    (tmp_path / "a").write_text(json.dumps(record))
    found = json.loads(astral("check", "a", "--json").stdout)
    assert (found["entities"], found["nested_entities"], found["types"]) == (1, 1, {"ORG": 1})
    assert "1 entity, 1 more nested" in astral("check", "a").stdout


def test_a_warning_that_many_files_share_is_printed_for_the_first_few(astral, tmp_path):
    for name in "abcde":
        (tmp_path / name).write_text(TRAIN)
    lines = astral("check", ".").stdout.splitlines()
    assert sum("break the BIO scheme" in line for line in lines) == 3
    assert lines[-1].startswith("warning: the same in 2 more files (4 cases)")
