import json

import pytest

from astral_allennlp.corpus.datasets import DataPaths, read_dataset
from astral_allennlp.corpus.reading import ReadOptions
from astral_allennlp.errors import AstralError


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for split in ("train", "dev", "test"):
        (tmp_path / f"mine/{split}.conll").write_text("Ana B-PER\nleft O\n")


@pytest.mark.parametrize(
    ("train", "meant"),
    [
        ("mine", ("mine::train", "mine::dev", "mine::test")),
        ("mine::train", ("mine::train", "mine::dev", "mine::test")),
        ("mine::dev", ("mine::dev", None, None)),
    ],
)
def test_the_samples_splits_give_way_to_those_of_the_users_folder(train, meant):
    assert DataPaths(train, "sample::dev", "sample::test").settled("sample") == DataPaths(*meant)


def test_the_splits_of_a_folder_are_never_read_as_one(tmp_path):
    with pytest.raises(AstralError, match="mine holds several splits.* Add ::train"):
        read_dataset("mine", ReadOptions())
    for split in "train", "dev":
        (tmp_path / f"mine/{split}.conll").unlink()
    assert len(read_dataset("mine", ReadOptions()).documents) == 1


def sentences(data_path):
    return [s for d in read_dataset(data_path, ReadOptions()).documents for s in d.sentences]


@pytest.fixture
def papers(tmp_path):
    rows = (f"Bo B-PER\ntook O\nzinc B-CHEM\n{n} O\n\n" for n in range(40))
    (tmp_path / "papers.conll").write_text("".join(rows))


def test_each_dataset_gives_its_own_split_and_keeps_its_declared_types(papers, caplog):
    train, dev = (sentences(f"mine + papers.conll=CHEM, DRUG::{s}") for s in ("train", "dev"))
    assert train[0].known_types == dev[0].known_types == {"PER"}
    assert dev[1:] and len({s.words for s in train[1:] + dev[1:]}) == len(train + dev) - 2 == 40
    for sentence in train[1:] + dev[1:]:
        assert sentence.known_types == {"CHEM", "DRUG"}
        assert [span.label for span in sentence.spans] == ["CHEM"]
    assert "papers.conll=CHEM,DRUG does not list PER" in caplog.text
    assert "mine has no CHEM, DRUG" in caplog.text and "write mine=CHEM,DRUG,PER" in caplog.text


@pytest.mark.parametrize(
    ("first", "second", "known"),
    [
        ("PER", "CHEM", [{"PER"}, {"CHEM"}]),
        # At the second file's rate, the first would have had 10 ORGs.
        ("PER " * 10, "PER ORG", [{"PER"}, None]),
        # It would have had 0.2 of one, so chance explains that it has none.
        ("PER PER", "PER " * 10 + "ORG", [None, None]),
        ("PER " * 10 + "LOC", "PER LOC ORG", [{"PER", "LOC"}, None]),
        ("", "PER", [None, None]),
    ],
)
@pytest.mark.parametrize("split", ["", "::train", "::dev"])
def test_joined_files_whose_types_plainly_differ_each_label_their_own(
    tmp_path, first, second, known, split
):
    for name, types in ("a", first), ("b", second):
        rows = "Bo O\n" + "".join(f"x B-{label}\n" for label in types.split())
        (tmp_path / f"{name}.conll").write_text(f"{name} O\n{rows}\n{name} O\nleft O\n")
    read = sentences(f"a.conll + b.conll{split}")
    assert {each.words[0]: each.known_types for each in read} == dict(zip("ab", known, strict=True))


def test_predictions_are_refused_in_any_split_unless_they_are_reviewed(tmp_path):
    record = {
        "text": "Ana left",
        "entities": [{"start": 0, "end": 3, "label": "PER", "score": 0.9}],
    }
    (tmp_path / "mine/dev.conll").unlink()
    (tmp_path / "mine/dev.jsonl").write_text(json.dumps(record))
    with pytest.raises(AstralError, match="holds a model's predictions"):
        sentences("mine::dev")
    assert read_dataset("mine::dev", ReadOptions(), reviewed=True).documents[0].sentences[0].spans


def test_with_a_dev_file_of_its_own_nothing_is_held_out_of_any_dataset(papers):
    paths = DataPaths("mine=PER + papers.conll=CHEM::train", "mine/dev.conll", None).settled(None)
    assert paths.train == "mine/train.conll=PER + papers.conll=CHEM"


def test_a_path_that_exists_is_not_taken_for_a_declaration(tmp_path):
    (tmp_path / "mine").rename("year=2020 + more")
    assert [s.known_types for s in sentences("year=2020 + more::dev")] == [None]


def test_a_long_list_of_datasets_is_not_mistaken_for_a_file_name():
    assert len(sentences(" + ".join(["mine=PER"] * 40) + "::dev")) == 40
