from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model

from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.plugin.taggers.crf import CrfTagger


@Model.register("astral_softmax_tagger")
class SoftmaxTagger(CrfTagger):
    """Registered as `astral_softmax_tagger`: He and Sun's baseline, which tags each token alone.

    A chain whose every move scores zero is one softmax a token, in its loss and in decoding.
    """

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        for scores in (self.start_scores, self.pairs_scores, self.end_scores):
            scores.requires_grad_(False).zero_()

    def transitions(self) -> Transitions:
        return Transitions(self.start_scores, self.pairs_scores, self.end_scores)
