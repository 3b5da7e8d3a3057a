import pytest

from astral_allennlp.text.tokeniser import Tokeniser


@pytest.fixture
def sentences():
    """The stretch of the original text that each sentence covers."""

    def split(text, **settings):
        found = Tokeniser(**settings)(text).sentences
        return [text[each.offsets[0][0] : each.offsets[-1][1]] for each in found]

    return split
