"""Learning from unlabelled text: a trained model guesses its labels, and goes on to learn them too.

A model that only repeated its own guesses would learn nothing new. ASTRAL's adversary perturbs the
guessed sentences, so the model must give the same answers for all the text around them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import List, Optional, Union

import torch
from allennlp.common import FromParams
from allennlp.data import Instance
from allennlp.training.moving_average import MovingAverage
from more_itertools import split_into

from astral_allennlp.corpus.counting import count_types, sentences_in
from astral_allennlp.corpus.overlap import find_overlap
from astral_allennlp.errors import AstralError
from astral_allennlp.loading import load
from astral_allennlp.messages import log
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.plugin.data.batches import tensor_batches
from astral_allennlp.plugin.data.reader import NerReader
from astral_allennlp.plugin.taggers.adversaries import Adversary
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.extra_text import ExtraText
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.unlabelled.pool import sample_pool
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.tokeniser import Tokeniser
from astral_allennlp.training.student.teacher_labels import TeacherLabels


@dataclass
class SelfTraining(FromParams):
    """The `self_training` section of an `astral_run` config.

    Args:
        unlabelled_data_path: Files and folders of text, as `astral tag` takes them.
        max_words: A larger pool is sampled.
        batch_size: The most guessed sentences that a training step adds to its labelled ones.
        adversary: Perturbs the guessed sentences.
        text_column, encoding, format: How to read the text, as for `astral tag`.
        teacher: A stored model whose tags are learned, in place of the model's own guesses.
    """

    unlabelled_data_path: Union[str, List[str]]
    max_words: int
    batch_size: int
    adversary: Optional[Adversary] = None
    text_column: Optional[str] = None
    encoding: Optional[str] = None
    format: Optional[str] = None
    teacher: Optional[str] = None

    def __post_init__(self) -> None:
        if min(self.max_words, self.batch_size) < 1:
            raise AstralError("Self-training needs at least 1 word, and batches of at least 1.")
        self._instances: list[Instance] = []
        #: The teacher's answer for each instance.
        self._taught: list[Sentence] = []

    def read(self, reader: NerReader, tokeniser: Tokeniser, labelled: Sequence[Document]) -> None:
        """Reads the text, but for the sentences that are also in the run's `labelled` data.

        A model that had trained on a guess at a dev or test sentence would be scored too well.
        """
        if self.teacher and reader.depth > 1:
            raise AstralError(
                "A teacher's tags hold no inner entities, so a nested model cannot have one."
            )
        options = TextOptions(self.text_column, self.encoding, self.format)
        pool = sample_pool(self.unlabelled_data_path, tokeniser, self.max_words, options)
        sentences = sentences_in(pool.documents)
        lengths = [len(document.sentences) for document in pool.documents]
        overlaps = list(split_into(find_overlap(sentences, labelled), lengths))
        # A document that has any new sentence is kept whole, as that sentence's context.
        kept = [pair for pair in zip(pool.documents, overlaps, strict=True) if not all(pair[1])]
        documents = [document for document, _ in kept]
        is_new = [not flag for _, flags in kept for flag in flags]
        self._instances = list(
            compress(reader.documents_to_instances(documents, tokeniser), is_new)
        )
        if not self._instances:
            raise AstralError(
                "Every sentence of the unlabelled text is also in the train, dev or test data. "
                "Give other text of the same kind."
            )
        if removed := len(sentences) - len(self._instances):
            log.warning(
                f"{removed:,} sentences of the unlabelled text are also in the train, dev "
                "or test data, and are removed"
            )
        words = sum(len(instance["tokens"]) for instance in self._instances)
        sampled = f", sampled from {pool.words_seen:,}; the setting unlabelled_words takes more"
        tagger = "The teacher tags them" if self.teacher else "A first model is trained to tag them"
        counts = f"{len(self._instances):,} sentences, {words:,} words{sampled * pool.is_sampled}"
        log.info(f"unlabelled: {counts}. {tagger}.")
        if self.teacher:
            answers = _teachers_answers(self.teacher, documents, labelled)
            self._taught = list(compress(answers, is_new))

    def guess(self, model: ChainTagger, reader: NerReader) -> ExtraText:
        """The text with the teacher's best tags as its labels, or else the model's own."""
        labelled = self._taught or self._own_answers(model, reader)
        for instance, sentence in zip(self._instances, labelled, strict=True):
            reader.apply_token_indexers(instance)
            reader.set_labels(instance, sentence, model.vocab)
        batches = tensor_batches(self._instances, model, self.batch_size)
        return ExtraText([batch for _, batch in batches], self.adversary)

    def _own_answers(self, model: ChainTagger, reader: NerReader) -> list[Sentence]:
        predictions = AllenNlpBackend(model.eval(), reader).predict_instances(self._instances)
        return [
            Sentence(instance["metadata"]["words"]).with_spans(prediction.spans)
            for instance, prediction in zip(self._instances, predictions, strict=True)
        ]


def _teachers_answers(
    model: str, text: Sequence[Document], labelled: Sequence[Document]
) -> list[Sentence]:
    """The teacher's entities, of the types that the labelled data has too.

    Each sentence says which those are, or it would teach that the text has none of the others.
    """
    teacher = load(model, language="en")  # so that one foreign sentence does not end the run
    known = frozenset(count_types(labelled)).intersection(teacher.labels)
    if not known:
        raise AstralError(
            f"The teacher {model} knows {', '.join(teacher.labels)}, and the data has none of them."
        )
    return [
        Sentence(each.words, tuple(s for s in each.spans if s.label in known), known_types=known)
        for each in sentences_in(TeacherLabels(teacher, "auto").label(text))
    ]


class WeightAverage(MovingAverage):
    """The weights halfway between those that a model has now and its latest ones.

    Self-training drifts toward a model's own mistakes, such as finding too few rare names. The
    average keeps its gain, and undoes most of that drift.
    """

    def __init__(self, model: ChainTagger) -> None:
        super().__init__(model.named_parameters())
        self._first = {name: weight.detach().clone() for name, weight in self._parameters}

    def apply(self, num_updates: Optional[int] = None) -> None:
        for name, weight in self._parameters:
            torch.lerp(self._first[name], weight.detach(), 0.5, out=self._shadows[name])
