import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Dict, List, Optional, Union

from allennlp.data import DatasetReader, Instance, TokenIndexer, Vocabulary
from allennlp.data.fields import MetadataField, TextField
from allennlp.data.token_indexers import SingleIdTokenIndexer

from astral_allennlp.corpus.reading import ReadOptions
from astral_allennlp.corpus.schemes import scheme_named
from astral_allennlp.plugin.datasets import read_dataset
from astral_allennlp.plugin.passage import Passage
from astral_allennlp.plugin.tags import TagsField
from astral_allennlp.text.document import Document
from astral_allennlp.text.tokeniser import Tokeniser

_TOKENISER_NAMESPACE = "tokeniser_labels"  # AllenNLP adds no padding to a `*labels` namespace
# Either would corrupt a saved vocabulary, and a surrogate cannot be given to a transformer.
_UNSAFE = re.compile("[\r\ud800-\udfff]")


@DatasetReader.register("astral_ner")
class NerReader(DatasetReader):
    """Registered as `astral_ner`: reads any of our formats, and gives one instance a sentence.

    A path is a file or folder to read whole, or `FOLDER::train`, `::dev` or `::test`. An instance
    has `tokens`, `tags` in `scheme`, and `metadata`, as the stock taggers expect. `sample` is the
    folder to own up to as being only the sample. The other arguments are `ReadOptions`.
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
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.token_indexers = token_indexers or {"tokens": SingleIdTokenIndexer()}
        self.scheme, self.sample = scheme_named(scheme), sample
        self.options = ReadOptions(
            encoding=encoding,
            format=format,
            word_column=word_column,
            tag_column=tag_column,
            labels=labels,
            language=language,
        )

    def _read(self, file_path: Union[str, Path]) -> Iterator[Instance]:
        corpus = read_dataset(str(file_path), self.options, self.sample)
        for instance in self.documents_to_instances(corpus.documents, corpus.tokeniser):
            metadata = instance["metadata"]
            tags = TagsField(metadata["sentence"], instance["tokens"], self.scheme)
            instance.add_field("tags", tags)
            yield instance

    def documents_to_instances(
        self, documents: Sequence[Document], tokeniser: Optional[Tokeniser] = None
    ) -> Iterator[Instance]:
        """Unlabelled instances, in order. Documents with a `tokeniser` are a corpus to learn."""
        passages = [
            Passage((_safe(s.words) for s in document.sentences), lasting=tokeniser is not None)
            for document in documents
        ]
        group = [passage.handle for passage in passages]
        settings = tokeniser and tokeniser.to_json()
        for document, passage in zip(documents, passages, strict=True):
            passage.group = group
            for number, sentence in enumerate(document.sentences):
                metadata = {
                    "words": sentence.words,
                    "sentence": sentence,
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


def stored_tokeniser(vocab: Vocabulary) -> Tokeniser:
    """That of the corpus that a model last trained on."""
    if _TOKENISER_NAMESPACE not in vocab.get_namespaces():
        return Tokeniser()
    stored = vocab.get_index_to_token_vocabulary(_TOKENISER_NAMESPACE)
    return Tokeniser.from_json(stored[max(stored)])


def _safe(words: Iterable[str]) -> list[str]:
    """The words as the network sees them. Output always has the user's own."""
    return [_UNSAFE.sub("\ufffd", word) or "\ufffd" for word in words]
