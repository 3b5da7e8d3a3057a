import pytest

from astral_allennlp.tagging.backend import Alternative, Prediction
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Span
from astral_allennlp.text.tokeniser import Tokeniser


class Backend:
    """Finds the name in `We met José Paz`, and nothing in any other words."""

    labels = ("PER",)
    tokeniser, is_nested = Tokeniser(), False

    def predict(self, documents, **extras):
        [[sentence]] = [document.sentences for document in documents]
        if sentence.words[-4:] != ("We", "met", "José", "Paz"):
            return [Prediction(())]
        probabilities = tuple({"O": 1.0 - p, "PER": p} for p in (0, 0, 1, 1))
        best = Alternative(("O", "O", "B-PER", "I-PER"), 0.0)
        return [Prediction((Span(2, 4, "PER", 1.0),), probabilities, (best,))]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We met&nbsp;Jos&eacute;&nbsp;Paz&nbsp;", "Jos&eacute;&nbsp;Paz"),
        ("\r\n> > We met José\r\n> > Paz", "José\r\n> > Paz"),
    ],
)
def test_markup_inside_a_name_is_hidden_from_the_network(text, name):
    result = Tagger(Backend(), TaggingOptions(probabilities=True, n_best=1))(text)
    assert [entity.text for entity in result.entities] == [name]
    assert result.n_best[0].tags == result.tags
    assert [each["PER"] for each in result.probabilities] == [tag != "O" for tag in result.tags]


def test_words_that_are_given_as_tokens_are_read_as_they_are():
    assert not Tagger(Backend())(["We", "met", "Jos&eacute;", "Paz"]).entities
