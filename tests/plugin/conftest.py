import pytest
from allennlp.data import Batch
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from astral_allennlp.text.document import Document


@pytest.fixture(scope="session")
def archive(tiny_archive):
    return load_archive(tiny_archive)


@pytest.fixture(scope="session")
def predictor(archive):
    return Predictor.from_archive(archive)


@pytest.fixture(scope="session")
def as_batch():
    """A model's arguments, from instances or from one document's sentences of words."""

    def tensors(reader, vocab, items):
        if isinstance(items[0], list):
            items = list(reader.documents_to_instances([Document.from_words(items)]))
        for instance in items:
            reader.apply_token_indexers(instance)
        batch = Batch(items)
        batch.index_instances(vocab)
        return batch.as_tensor_dict()

    return tensors
