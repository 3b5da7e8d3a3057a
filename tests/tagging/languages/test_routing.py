"""The Backend over two, with stand-ins whose entities say which of them read a sentence."""

from unittest import mock

import pytest

from astral_allennlp.archive.manifest import Calibrator, Manifest
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.backend import ModelUnavailable, Prediction
from astral_allennlp.tagging.languages import routing
from astral_allennlp.tagging.languages.routing import LazyModel, RoutingBackend
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Span
from astral_allennlp.text.tokeniser import Tokeniser

ENGLISH = "They said that Ana would join the Oslo-based team."
GERMAN = "Gestern fuhr Ana mit der Oslo-Bahn zu ihrem neuen Büro."
RUSSIAN = "Вчера Анна уехала домой."


class NameBackend:
    """Gives its one label to each of its names, and notes the documents that it reads."""

    def __init__(self, label, names):
        self.label, self.names, self.seen = label, names, []

    def predict(self, documents, *, probabilities, n_best):
        self.seen += [document.words for document in documents]
        return [self._predict(each.words) for d in documents for each in d.sentences]

    def _predict(self, words):
        spans = [Span(i, i + 1, self.label, 0.9) for i, w in enumerate(words) if w in self.names]
        chances = [{"O": 0.1, self.label: 0.9} if w in self.names else {"O": 1.0} for w in words]
        return Prediction(tuple(spans), tuple(chances))


class Auto:
    def __init__(self, **options):
        self.english = NameBackend("EN", {"Ana"})
        self.other = NameBackend("OTHER", {"Ana", "Анна", "王"})
        self.open_english = mock.Mock(return_value=self.english)
        self.open_other = mock.Mock(return_value=self.other)
        plain, joining = Tokeniser(), Tokeniser(keep_hyphens=True)
        halving = Calibrator(0, 0, {}, 10)
        backend = RoutingBackend(
            LazyModel("en", Manifest(("EN",), plain), plain, self.open_english),
            LazyModel(
                "multi",
                Manifest(("OTHER",), joining, calibration=halving),
                joining,
                self.open_other,
            ),
            every_name=options.get("redact", False),
        )
        self.tagger = Tagger(backend, TaggingOptions(**options))


def test_each_part_has_the_words_the_entities_and_the_calibration_of_its_own_model():
    auto = Auto()
    text = f"{ENGLISH} {RUSSIAN}\n\n{GERMAN}\n\n{ENGLISH}"
    result = auto.tagger(text)
    assert [(text[e.start : e.end], e.label, e.score) for e in result.entities] == [
        ("Ana", "EN", 0.9),
        ("Анна", "OTHER", 0.5),
        ("Ana", "OTHER", 0.5),
        ("Ana", "EN", 0.9),
    ]
    assert all(result.words[e.token_start] == e.text for e in result.entities)
    assert "".join(result.words) == "".join(text.split())
    assert "Oslo-Bahn" in result.words and "Oslo-based" not in result.words
    assert auto.english.seen == [Tokeniser()(ENGLISH).words * 2]


def test_a_batch_gives_what_its_texts_give_alone():
    texts = [GERMAN, "", ENGLISH, f"{RUSSIAN} {ENGLISH}", f"{ENGLISH}\n&eacute; {GERMAN}"]
    tagger = Auto().tagger
    assert list(tagger.pipe(texts)) == list(map(tagger, texts))
    assert tagger(texts[-1]).entities[-1].score == 0.5


def test_words_that_come_ready_split_are_routed_and_kept():
    words = ("Gestern", "fuhr", "Ana", "mit", "der", "Bahn", "nach", "Bad Tölz.")
    result = Auto().tagger({"tokens": list(words)})
    assert result.words == words and result.tags[2] == "B-OTHER"


def test_line_breaks_is_an_option_of_both_tokenisers():
    text = "Вчера Анна\nуехала домой"
    counts = [len(Auto(line_breaks=way).tagger.read(text).sentences) for way in ("split", "join")]
    assert counts == [2, 1]


@pytest.mark.parametrize(("text", "loads"), [("", (0, 0)), (ENGLISH, (1, 0)), (GERMAN, (0, 1))])
def test_a_model_is_loaded_once_and_only_if_a_text_needs_it(text, loads):
    auto = Auto()
    auto.tagger(text), auto.tagger(text)
    assert (auto.open_english.call_count, auto.open_other.call_count) == loads


def test_a_model_that_does_not_load_ends_the_stream_and_is_tried_again_later(monkeypatch):
    auto = Auto()
    auto.open_other.side_effect = [AstralError("The hub is down."), auto.other]
    monkeypatch.setattr(routing.time, "monotonic", lambda: 0)
    for _ in range(2):
        with pytest.raises(ModelUnavailable, match="needs the model multi.*The hub is down"):
            auto.tagger.try_to_tag([auto.tagger.read(ENGLISH), auto.tagger.read(GERMAN)])
    assert auto.open_other.call_count == 1 and auto.tagger(ENGLISH).entities
    monkeypatch.setattr(routing.time, "monotonic", lambda: 60)
    assert auto.tagger(GERMAN).entities


def test_redaction_hides_a_name_in_another_script_in_any_sentence_or_field():
    record = {"text": f"{ENGLISH} They call her Анна at home.", "note": "王", "file": "in/Анна.txt"}
    result = Auto(redact=True).tagger(record)
    assert result.text == ENGLISH.replace("Ana", "[EN]") + " They call her [OTHER] at home."
    assert result.fields == {"note": "[OTHER]", "file": "in/[OTHER].txt"}
