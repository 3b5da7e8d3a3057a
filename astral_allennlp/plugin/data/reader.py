from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Dict, List, Optional, Union

from allennlp.data import DatasetReader, Instance, TokenIndexer, Vocabulary
from allennlp.data.fields import MetadataField, TextField
from allennlp.data.token_indexers import SingleIdTokenIndexer

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.datasets import HOLD_OUT_METHODS, read_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.schemes import scheme_named
from astral_allennlp.encoders.spelling import safe_words
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.plugin.data.passage import Passage
from astral_allennlp.plugin.taggers.tags import TagsField
from astral_allennlp.plugin.wiring.reader_defaults import MAX_DEPTH
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.nesting import layers
from astral_allennlp.text.tokeniser import Tokeniser

_TOKENISER_NAMESPACE = "tokeniser_labels"  # AllenNLP adds no padding to a `*labels` namespace


@DatasetReader.register("astral_ner")
class NerReader(DatasetReader):
    """Registered as `astral_ner`: reads any of our formats, and gives one instance a sentence.

    `corpus/datasets.py` describes a data path. An instance has `tokens`, `tags` in `scheme`, and
    `metadata`, as the stock taggers expect. `sample` is the path of the bundled sample, which gets
    a warning. `hold_out` says how a dev set is drawn where there is none: by each document's
    `content`, `shuffled` as in the first release, or `none`. `depth` is how many layers of nested
    entities the model learns. `tokeniser` is the JSON of the one that the model will split raw text
    with, in place of one that resembles the corpus. A model's predictions are refused, unless a
    person has `reviewed` them. The other arguments are `ReadOptions`.
    """

    def __init__(
        self,
        token_indexers: Optional[Dict[str, TokenIndexer]] = None,
        scheme: str = "BIOES",
        sample: Optional[str] = None,
        encoding: Optional[str] = None,
        format: Optional[str] = None,
        word_column: Union[int, str, None] = None,
        tag_column: Union[int, str, None] = None,
        labels: Union[str, List[str], None] = None,
        language: Optional[str] = None,
        outside: Optional[str] = None,
        offsets: Optional[str] = None,
        hold_out: str = "content",
        depth: int = 1,
        tokeniser: Optional[str] = None,
        reviewed: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if hold_out not in HOLD_OUT_METHODS:
            raise AstralError(f"hold_out must be {' or '.join(HOLD_OUT_METHODS)}, not {hold_out!r}")
        self.token_indexers = token_indexers or {"tokens": SingleIdTokenIndexer()}
        self.scheme, self.sample, self.hold_out = scheme_named(scheme), sample, hold_out
        self.depth, self._tokeniser = depth, tokeniser and Tokeniser.from_json(tokeniser)
        self.reviewed = reviewed
        self.options = ReadOptions(
            encoding=encoding,
            format=format,
            word_column=word_column,
            tag_column=tag_column,
            labels=labels,
            language=language,
            outside=outside,
            offsets=offsets,
        )

    def _read(self, file_path: Union[str, Path]) -> Iterator[Instance]:
        corpus = read_dataset(
            str(file_path), self.options, self.sample, self.hold_out, self.reviewed
        )
        self._warn_of_deeper_entities(str(file_path), corpus.documents)
        tokeniser = self._tokeniser or corpus.tokeniser
        for instance in self.documents_to_instances(corpus.documents, tokeniser):
            self.set_labels(instance, instance["metadata"]["sentence"])
            yield instance

    def _warn_of_deeper_entities(self, path: str, documents: Sequence[Document]) -> None:
        nesting = (layers(each) for each in sentences_in(documents) if each.nested)
        deeper = [own[self.depth :] for own in nesting]
        if not (count := sum(len(layer) for own in deeper for layer in own)):
            return
        if self.depth == 1:
            log.warning(
                f"{path}: {count:,} entities overlap a longer one. A word has only one "
                "tag, so the model leaves them out. nested.jsonnet (--config nested) learns them"
            )
        else:
            warning = f"{path}: {count:,} entities are nested more than {self.depth} deep, so "
            warning += "the model cannot learn them"
            if (depth := min(self.depth + max(map(len, deeper)), MAX_DEPTH)) > self.depth:
                gained = sum(len(layer) for own in deeper for layer in own[: depth - self.depth])
                warning += (
                    f". depth={depth} would learn {'them all' if gained == count else gained}"
                )
            log.warning(warning)

    def set_labels(
        self, instance: Instance, sentence: Sentence, vocab: Optional[Vocabulary] = None
    ) -> None:
        """Labels an instance with the sentence's entities. An indexed one needs its `vocab`."""
        sentence = sentence.flattened() if self.depth == 1 else sentence
        instance["metadata"].metadata["sentence"] = sentence
        instance.add_field("tags", TagsField(sentence, instance["tokens"], self.scheme), vocab)

    def documents_to_instances(
        self, documents: Sequence[Document], tokeniser: Optional[Tokeniser] = None
    ) -> Iterator[Instance]:
        """Instances without tags, in order.

        A labelled corpus comes with its `tokeniser`. Its features are cached on disk, and so are
        those of a `cache_features` document.
        """
        passages = [
            Passage(
                (safe_words(s.words) for s in d.sentences),
                d.cache_features or tokeniser is not None,
                [s.offsets for s in d.sentences],
            )
            for d in documents
        ]
        group = [passage.handle for passage in passages]
        settings = tokeniser and tokeniser.to_json()
        for position, (document, passage) in enumerate(zip(documents, passages, strict=True)):
            passage.group = group
            for number, sentence in enumerate(document.sentences):
                metadata = {
                    "words": sentence.words,
                    "sentence": sentence,
                    "document": position,
                    "tokeniser": settings,
                    "passage": passage,  # so that it lives as long as any batch that refers to it
                }
                tokens = TextField(passage.tokens(number))
                yield Instance({"tokens": tokens, "metadata": _SentenceField(metadata)})

    def text_to_instance(self, tokens: Iterable[Any]) -> Instance:
        """One unlabelled sentence, from strings or from anything that prints as its word."""
        return next(self.documents_to_instances([Document.from_words([list(map(str, tokens))])]))

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self.token_indexers


class _SentenceField(MetadataField):
    """Also enters the corpus's tokeniser in the vocabulary, and so in the archive of any model."""

    def count_vocab_items(self, counter: Dict[str, Dict[str, int]]) -> None:
        if self.metadata["tokeniser"]:
            counter[_TOKENISER_NAMESPACE][self.metadata["tokeniser"]] += 1


def store_tokeniser(instance: Instance, vocabulary_folder: Path) -> None:
    """Makes the instance's tokeniser the only one in a vocabulary that extends an earlier one."""
    with atomic_write(vocabulary_folder / f"{_TOKENISER_NAMESPACE}.txt") as temporary:
        temporary.write_text(instance["metadata"]["tokeniser"] + "\n", encoding="utf-8")


def stored_tokeniser(vocab: Vocabulary) -> Tokeniser:
    """The tokeniser of the corpus that a model was last trained on."""
    if _TOKENISER_NAMESPACE not in vocab.get_namespaces():
        return Tokeniser()
    stored = vocab.get_index_to_token_vocabulary(_TOKENISER_NAMESPACE)
    return Tokeniser.from_json(stored[max(stored)])
