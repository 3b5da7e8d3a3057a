import random

import pytest

from astral_allennlp.corpus.splits import (
    Splits,
    find_splits,
    hold_out_by_content,
    hold_out_shuffled,
    split_documents,
)
from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Document


def fill(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    "names",
    [
        ["train.conll", "dev.jsonl", "test.tsv.gz"],
        ["TRAIN.txt", "Valid.txt", "Test.txt"],
        ["train", "devel.tsv", "my_test2.csv"],
        ["eng.train", "eng.testa", "eng.testb"],
        ["wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"],
        ["weiboNER_2nd_conll.train", "weiboNER_2nd_conll.dev", "weiboNER_2nd_conll.test"],
    ],
)
def test_splits_are_found_by_name_among_other_files(tmp_path, names):
    others = ["unlabelled.txt.gz", "submissions/test.txt", "latest.conll", "train_dev.tsv"]
    fill(tmp_path, [*names, *others, "._train.conll", "train.py", "training_configs/a"])
    splits = find_splits(tmp_path)
    assert [splits.train, splits.dev, splits.test] == [tmp_path / name for name in names]


def test_data_that_is_in_no_split_is_listed(tmp_path):
    unused = ["batch2.conll", "license_agreement.txt", "more", "train_dev.tsv"]
    beside = ["README.txt", "LICENSE", ".DS_Store", "prepare.py", "unlabelled.txt"]
    fill(tmp_path, ["train.conll", *unused, *beside])
    assert find_splits(tmp_path).unused == tuple(tmp_path / name for name in unused)


@pytest.mark.parametrize("inner", ["", "data", "v4/data"])
def test_the_folders_of_an_ontonotes_release_are_splits(tmp_path, inner):
    folders = [tmp_path / inner / name for name in ("train", "development", "test")]
    fill(tmp_path, [folder / "a.gold_conll" for folder in folders])
    assert find_splits(tmp_path) == Splits(*folders)


def test_dev_and_test_may_be_absent(tmp_path):
    fill(tmp_path, ["train.csv"])
    assert find_splits(tmp_path) == Splits(tmp_path / "train.csv", None, None)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["train.csv", "train.jsonl"], "train.csv and train.jsonl could each be the train file"),
        (["export.jsonl"], "no training file.*export.jsonl.*astral split"),
    ],
)
def test_none_or_two_candidates_are_named(tmp_path, names, message):
    fill(tmp_path, names)
    with pytest.raises(AstralError, match=message):
        find_splits(tmp_path)


def test_parts_are_ordered_disjoint_complete_and_never_empty():
    rng = random.Random(0)
    for size in range(3, 80):
        dev, test = rng.uniform(0.001, 0.3), rng.uniform(0.001, 0.3)
        parts = split_documents(range(size), [1 - dev - test, dev, test], seed=size)
        assert sorted(sum(parts, ())) == list(range(size))
        assert all(part and list(part) == sorted(part) for part in parts)
        assert abs(len(parts[1]) - dev * size) <= 1


def test_the_seed_alone_decides():
    first, again, other = (split_documents(range(50), [0.8, 0.2], seed) for seed in (1, 1, 2))
    assert first == again != other


def test_too_few_documents_go_to_the_largest_parts():
    assert split_documents(["a"], [0.1, 0.9, 0], 0) == ((), ("a",), ())


@pytest.mark.parametrize("shares", [[0.5, 0.4], [1.2, -0.2], [float("nan"), 1]])
def test_shares_must_sum_to_one(shares):
    with pytest.raises(AstralError, match="sum to 1"):
        split_documents(range(9), shares, 0)


def letters(count, length, name="letter"):
    return [
        Document.from_words([name, str(d), "line", str(s)] for s in range(length))
        for d in range(count)
    ]


def lines(documents):
    return {sentence.words for document in documents for sentence in document.sentences}


def test_about_a_tenth_of_the_documents_is_held_out_whole_in_any_order():
    documents = letters(1000, 3)
    train, dev = hold_out_by_content(documents, 0.1)
    assert 70 < len(dev) == 1000 - len(train) < 130  # three standard deviations
    assert hold_out_by_content(documents[::-1], 0.1) == (train[::-1], dev[::-1])


@pytest.mark.parametrize("length", [1, 12])
def test_as_a_file_grows_from_two_documents_nothing_trained_on_is_held_out(length):
    spoiled = 0
    for name in map(str, range(40)):
        documents, trained, leaked = letters(40, length, name), set(), set()
        for count in (2, 3, 4, 6, 10, 20, 40):
            train, dev = map(lines, hold_out_by_content(documents[:count], 0.1))
            assert train and dev and not train & dev and train | dev == lines(documents[:count])
            leaked |= dev & trained
            trained |= train
        # The exception is a document that the hash chose while it was over a third of the file.
        assert leaked <= lines(documents[:6])
        spoiled += bool(leaked)
    assert spoiled <= 12  # the hash chooses one of the first two documents in 19% of files


def test_sentences_added_to_a_single_document_do_not_move_the_others():
    (short,), (long,) = letters(1, 50), letters(1, 200)
    trained, _ = hold_out_by_content([short], 0.1)
    _, dev = hold_out_by_content([long], 0.1)
    assert 8 < len(lines(dev)) < 34 and not lines(dev) & lines(trained)


def test_splitting_a_word_to_fit_a_label_does_not_move_its_document():
    whole = [Document.from_words([[f"Berliners{n}"]]) for n in range(100)]
    split = [Document.from_words([["Berlin", f"ers{n}"]]) for n in range(100)]
    before, after = (hold_out_by_content(each, 0.1)[1] for each in (whole, split))
    assert [d.text for d in before] == [d.text.replace(" ", "") for d in after]


def test_the_first_releases_split_is_still_drawn_for_its_runs():
    _, dev = hold_out_shuffled(letters(30, 1), 0.1)
    assert [document.words[1] for document in dev] == ["8", "21", "29"]
