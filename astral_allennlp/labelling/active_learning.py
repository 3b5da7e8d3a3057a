"""Ranks sentences by how much a model would learn from their labels."""

import heapq
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from astral_allennlp.corpus.overlap import letters
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.text.document import Sentence

#: What it costs an annotator to begin a sentence, in words. Without it, the shortest would win.
_WORDS_TO_BEGIN = 5
#: Each sentence's worth is multiplied by a random number from this to 1.
_LEAST_RANDOM_FACTOR = 0.5
#: A doubtful name keeps this share of its worth each time that a sentence with it is chosen.
_REPEAT_DISCOUNT = 0.5
#: A fixed doubt for the words outside a sentence's predicted names, where one may have been missed.
_OTHER_DOUBT = 0.1
#: Two sentences are near-duplicates if this share of all their pairs of adjacent words is in both.
_NEAR_DUPLICATE = 0.5
#: A sentence is prose if it has at least this many words with a letter, and at most that many.
_MIN_WORDS, _MAX_WORDS = 3, 250
_NUMBER = re.compile(rb"\d+")


def rank_for_labelling(
    sentences: Sequence[Sentence], predictions: Sequence[Prediction], seed: int = 0
) -> Iterator[int]:
    """The positions of the sentences, the most worth labelling first. Take as many as you need.

    Each prediction must have its `n_best`. A sentence's worth is the model's uncertainty for each
    word that must be read, and it falls as other sentences with the same doubtful names are
    chosen. What is not prose comes last, and a near-duplicate of an earlier choice never comes.
    """
    rng = random.Random(seed)
    worths = [
        _uncertainty(sentence, prediction) * rng.uniform(_LEAST_RANDOM_FACTOR, 1)
        for sentence, prediction in zip(sentences, predictions, strict=True)
    ]
    queue = [(not _is_prose(each), -worths[i], i) for i, each in enumerate(sentences)]
    heapq.heapify(queue)
    times_chosen: Counter[bytes] = Counter()
    chosen = _NearDuplicates()
    while queue:
        is_junk, queued_worth, i = heapq.heappop(queue)
        doubts = _doubts(sentences[i], predictions[i])
        # Worths only fall, so a sentence need be valued again only when it reaches the front.
        worth = worths[i] * _novelty(doubts, times_chosen)
        if worth < -queued_worth:
            heapq.heappush(queue, (is_junk, -worth, i))
        elif chosen.add(sentences[i]):
            times_chosen.update(doubts.keys())
            yield i


def _uncertainty(sentence: Sentence, prediction: Prediction) -> float:
    """The best tagging's negative log-probability, for each word. It is never quite zero, so that
    among sentences that the model is sure of, the random factor still decides."""
    surprise = max(-prediction.n_best[0].log_probability, 1e-6)
    return surprise / (len(sentence.words) + _WORDS_TO_BEGIN)


def _is_prose(sentence: Sentence) -> bool:
    """False for a line of a word or two, a row of numbers, and a list that has no end."""
    words = [word for word in sentence.plain_words or sentence.words if letters(word)]
    alphabetic = sum(any(map(str.isalpha, word)) for word in words)
    return _MIN_WORDS <= alphabetic <= _MAX_WORDS and alphabetic > len(words) / 2


def _doubts(sentence: Sentence, prediction: Prediction) -> dict[bytes, float]:
    """Each predicted name, with the probability that it is wrong."""
    return {
        b"".join(map(letters, sentence.words[span.start : span.end])): 1 - min(span.score or 0, 1)
        for span in prediction.spans
    }


def _novelty(doubts: dict[bytes, float], times_chosen: Counter[bytes]) -> float:
    """The share of a sentence's doubt that the sentences chosen so far will not settle."""
    left = sum(doubt * _REPEAT_DISCOUNT ** times_chosen[name] for name, doubt in doubts.items())
    return (left + _OTHER_DOUBT) / (sum(doubts.values()) + _OTHER_DOUBT)


class _NearDuplicates:
    """Sentences that all differ by more than case, punctuation, numbers and a few words."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._sentences_with: defaultdict[tuple[bytes, bytes], list[int]] = defaultdict(list)

    def add(self, sentence: Sentence) -> bool:
        """Adds the sentence unless it is too like one that is there, and says whether it did."""
        words = (_NUMBER.sub(b"0", word) for word in map(letters, sentence.words) if word)
        pairs = set(pairwise([b"", *words, b""]))
        shared = Counter(chain.from_iterable(self._sentences_with.get(pair, ()) for pair in pairs))
        for other, count in shared.items():
            if count >= _NEAR_DUPLICATE * (len(pairs) + self._sizes[other] - count):
                return False
        for pair in pairs:
            self._sentences_with[pair].append(len(self._sizes))
        self._sizes.append(len(pairs))
        return True
