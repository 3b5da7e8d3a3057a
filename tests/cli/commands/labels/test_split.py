import json

import pytest

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError

COLUMNS = "".join(f"-DOCSTART- O\n\nAna{n}x B-PER\n\nleft{n}x O\n\n" for n in range(20))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_parts_hold_every_document_whole_and_follow_the_seed(astral, tmp_path):
    (tmp_path / "all").write_text(COLUMNS)
    for folder, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        astral("split", "all", folder, "--seed", seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    parts = [read_corpus(tmp_path / f"a/{n}.conll").documents for n in ("train", "dev", "test")]
    assert [len(part) for part in parts] == [16, 2, 2]
    assert set(sum(parts, ())) == set(read_corpus(tmp_path / "all").documents)


def test_an_export_is_split_in_its_own_format_with_its_ids(astral, tmp_path):
    records = [{"id": n, "text": f"Ana\nsaw {n}", "label": [[0, 3, "PER"]]} for n in range(4)]
    (tmp_path / "all").write_text("\n".join(map(json.dumps, records)))
    astral("split", "all", "parts", "--dev", "0.5", "--test", "0")
    parts = contents(tmp_path / "parts")
    assert sorted(parts) == ["dev.jsonl", "train.jsonl"]
    assert sorted("".join(parts.values()).splitlines()) == list(map(json.dumps, records))


def test_earlier_parts_are_replaced_only_on_request_and_the_input_never(astral, tmp_path):
    (tmp_path / "all").write_text(COLUMNS)
    astral("split", "all", "a")
    before = contents(tmp_path / "a")
    for arguments, message in [
        ("all a --seed 1", "with --force"),
        ("all a --force --to csv", "would pass for one of the parts"),
        ("a/train.conll a --force", "an input"),
    ]:
        with pytest.raises(AstralError, match=message):
            astral("split", *arguments.split())
    assert contents(tmp_path / "a") == before
    astral("split", "all", "a", "--seed", "1", "--force")
    assert contents(tmp_path / "a") != before


@pytest.mark.parametrize(
    ("options", "message"),
    [("", "too few documents"), ("--dev 0.5 --test 0.5", "nothing for train")],
)
def test_an_impossible_split_writes_nothing(astral, tmp_path, options, message):
    (tmp_path / "all").write_text("Ana B-PER\n\nhi O\n")
    with pytest.raises(AstralError, match=message):
        astral("split", "all", "a", *options.split())
    assert not (tmp_path / "a").exists()
