"""Finds what in a document is not English: paragraphs, and sentences in other scripts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from more_itertools import flatten, split_when

from astral_allennlp.tagging.languages.identifying import (
    Verdict,
    has_other_script,
    is_in_other_script,
    is_surely_english,
    judge_latin,
)
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.text.sentences.lines import LINE_BREAK

#: In weighing a whole text, a doubtful word counts as this much of an English one.
_WEIGHT_OF_DOUBT = 1 / 3


def is_foreign(document: Document) -> bool:
    """Whether a document as a whole is plainly in another language than English.

    >>> from astral_allennlp.text.tokeniser import Tokeniser
    >>> is_foreign(Tokeniser()("Ana fuhr gestern mit dem Zug nach Lima."))
    True
    >>> is_foreign(Tokeniser()("She wrote her name as Анна."))
    False
    """
    if is_surely_english(document.words):
        return False
    return _is_mostly_foreign(_judge_sentences(document), document.sentences)


def foreign_share(documents: Iterable[Document]) -> float:
    """The share of a corpus's words that are in documents in other languages."""
    words: Counter[bool] = Counter()
    for document in documents:
        words[is_foreign(document)] += len(document.words)
    return words[True] / (words.total() or 1)


def find_foreign(document: Document, *, every_name: bool = False) -> list[bool]:
    """For each sentence, whether it needs a model of other languages than English.

    A doubtful paragraph, such as a heading or a signature, goes with the document as a whole.
    With `every_name`, which is for redaction, a sentence is foreign if even one word is in another
    script, and is judged by itself as well as with its paragraph.
    """
    verdicts = _judge_sentences(document)
    doubts_are_foreign = _is_mostly_foreign(verdicts, document.sentences)
    return [
        verdict is Verdict.FOREIGN
        or (verdict is Verdict.DOUBTFUL and doubts_are_foreign)
        or (every_name and (has_other_script(words) or judge_latin(words) is Verdict.FOREIGN))
        for verdict, words in zip(verdicts, map(_words, document.sentences), strict=True)
    ]


def _judge_sentences(document: Document) -> list[Verdict]:
    """A sentence in the Latin script has its paragraph's verdict."""
    verdicts: list[Verdict] = []
    doubtful: list[list[str]] = []
    for paragraph in _paragraphs(document):
        sentences = list(map(_words, paragraph))
        are_other = list(map(is_in_other_script, sentences))
        latin = list(flatten(s for s, other in zip(sentences, are_other, strict=True) if not other))
        verdict = judge_latin(latin)
        verdicts += (Verdict.FOREIGN if is_other else verdict for is_other in are_other)
        if verdict is Verdict.DOUBTFUL:
            doubtful.append(latin)
    # The lines of a chat or of subtitles may each be too short to judge.
    is_open = len(doubtful) > 1 and Verdict.ENGLISH not in verdicts
    if is_open and judge_latin(list(flatten(doubtful))) is Verdict.FOREIGN:
        return [Verdict.FOREIGN] * len(verdicts)
    return verdicts


def _paragraphs(document: Document) -> Iterator[list[Sentence]]:
    """A paragraph ends where a sentence ends with its line. Words that have no lines are one."""

    def is_parted(first: Sentence, second: Sentence) -> bool:
        gap = first.offsets[-1][1], second.offsets[0][0]
        return LINE_BREAK.search(document.text, *gap) is not None

    return split_when(document.sentences, is_parted)


def _is_mostly_foreign(verdicts: Sequence[Verdict], sentences: Sequence[Sentence]) -> bool:
    if Verdict.FOREIGN not in verdicts:
        return False
    words: Counter[Verdict] = Counter()
    for verdict, sentence in zip(verdicts, sentences, strict=True):
        words[verdict] += len(sentence.words)
    against = words[Verdict.ENGLISH] + _WEIGHT_OF_DOUBT * words[Verdict.DOUBTFUL]
    return words[Verdict.FOREIGN] > against


def _words(sentence: Sentence) -> Sequence[str]:
    return sentence.plain_words or sentence.words
