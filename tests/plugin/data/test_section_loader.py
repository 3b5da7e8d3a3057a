import random
from collections import Counter

import pytest
from allennlp.data import Vocabulary

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import PassageIndexer, locate
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.data.section_loader import SectionLoader

NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo"]


@pytest.fixture
def loader(tmp_path):
    """Six documents, each of two sentences about one person."""
    document = (
        "-DOCSTART- O\n\n{0} B-PER\nvisited O\nSan B-LOC\nRemo I-LOC\n\n{0} B-PER\nleft O\n\n"
    )
    (tmp_path / "all.conll").write_text("".join(map(document.format, NAMES)))

    def build(**settings):
        random.seed(0)
        reader = NerReader({"student": PassageIndexer()})
        built = SectionLoader(reader=reader, data_path=str(tmp_path / "all.conll"), **settings)
        built.index_with(Vocabulary.from_instances(built.iter_instances()))
        return built

    return build


def shown(batch):
    """Each row's words, as the embedder finds them."""
    places = locate(**batch["tokens"]["student"])
    return [" ".join(place.passage.words[place.start : place.end]) for place in places]


def test_an_epoch_has_every_document_whole_and_ends_on_the_gold_ones(loader):
    built = loader(batch_words=12, gold_documents=2)
    *batches, last = epoch = list(built)
    assert len(epoch) == len(built) == 4
    rows = [row for batch in batches for row in shown(batch)]
    assert sorted(rows[::2]) == [f"{name} visited San Remo" for name in NAMES]
    assert [row.split()[0] for row in rows[::2]] == [row.split()[0] for row in rows[1::2]]
    assert sorted(shown(last)[1::2]) == ["Ana left", "Bo left"]
    tags = [
        [built._vocab.get_token_from_index(t, "labels") for t in row]
        for row in last["tags"].tolist()
    ]
    assert (tags[0], tags[1][:2]) == (["S-PER", "O", "B-LOC", "E-LOC"], ["S-PER", "O"])
    assert last["tokens"]["student"]["passages"].bool().sum(1).tolist() == [4, 2, 4, 2]


def test_a_name_is_swapped_throughout_for_one_of_its_type_and_length(loader):
    changed = Counter()
    for batch in loader(batch_words=6, min_batches=200, name_swaps=0.6):
        first, second = shown(batch)
        name = first.split()[0]
        assert name in NAMES and (first, second) == (f"{name} visited San Remo", f"{name} left")
        changed[name != batch["metadata"][0]["words"][0]] += 1
    assert changed[True] == pytest.approx(200 * 0.6 * 5 / 6, abs=20)


def test_letter_case_varies_as_asked(loader):
    def forms(**settings):
        rows = (row for batch in loader(min_batches=5, **settings) for row in shown(batch))
        return {row.split(" ", 1)[1] for row in rows if len(row.split()) == 4}

    assert forms(lower_case=1) == {"visited san remo"}
    assert forms(headlines=1) == {"VISITED SAN REMO", "Visited San Remo"}


@pytest.mark.parametrize("setting", [{"batch_words": 0}, {"lower_case": 15}])
def test_a_setting_out_of_range_is_refused(loader, setting):
    with pytest.raises(AstralError, match=next(iter(setting))):
        loader(**setting)
