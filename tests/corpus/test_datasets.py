import pytest

from astral_allennlp.corpus.datasets import DataPaths, read_dataset
from astral_allennlp.corpus.reading import ReadOptions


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


def test_reading_every_split_as_one_is_warned_of(caplog):
    assert len(read_dataset("mine", ReadOptions()).documents) == 3
    assert "all splits of mine are read" in caplog.text


def sentences(data_path):
    return [s for d in read_dataset(data_path, ReadOptions()).documents for s in d.sentences]


@pytest.fixture
def papers(tmp_path):
    rows = (f"Bo B-PER\ntook O\nzinc B-CHEM\n{n} O\n\n" for n in range(40))
    (tmp_path / "papers.conll").write_text("".join(rows))


def test_each_dataset_gives_its_own_split_and_keeps_its_declared_types(papers, caplog):
    train, dev = (sentences(f"mine + papers.conll=CHEM, DRUG::{s}") for s in ("train", "dev"))
    assert train[0].known_types is dev[0].known_types is None
    assert dev[1:] and len({s.words for s in train[1:] + dev[1:]}) == len(train + dev) - 2 == 40
    for sentence in train[1:] + dev[1:]:
        assert sentence.known_types == {"CHEM", "DRUG"}
        assert [span.label for span in sentence.spans] == ["CHEM"]
    assert "papers.conll=CHEM,DRUG does not list PER" in caplog.text
    assert "mine has no CHEM" in caplog.text and "write mine=PER" in caplog.text


def test_with_a_dev_file_of_its_own_nothing_is_held_out_of_any_dataset(papers):
    paths = DataPaths("mine=PER + papers.conll=CHEM::train", "mine/dev.conll", None).settled(None)
    assert paths.train == "mine/train.conll=PER + papers.conll=CHEM"


def test_a_path_that_exists_is_not_taken_for_a_declaration(tmp_path):
    (tmp_path / "mine").rename("year=2020 + more")
    assert [s.known_types for s in sentences("year=2020 + more::dev")] == [None]


def test_a_long_list_of_datasets_is_not_mistaken_for_a_file_name():
    assert len(sentences(" + ".join(["mine=PER"] * 40) + "::dev")) == 40
