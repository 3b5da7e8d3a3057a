from collections.abc import Sequence
from typing import Any, Dict, List, Optional

from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from torch import Tensor

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.core.he_sun.costs import TagRoles
from astral_allennlp.core.he_sun.margin import margin_loss
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.costs import IntegratedCost, MarginCost
from astral_allennlp.text.document import Sentence


@Model.register("astral_margin_tagger")
class MarginTagger(ChainTagger):
    """Registered as `astral_margin_tagger`: gold must beat every path by that path's `cost`.

    The default `cost` is `integrated`. A cost with an F-score in it reranks the `k` best paths.
    A margin trains no probabilities, so in prediction path scores are divided by `temperature`,
    which changes confidences and no tag.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        cost: Optional[MarginCost] = None,
        k: int = 8,
        temperature: float = 1.0,
        **kwargs: Any,
    ) -> None:
        if k < 1:
            raise AstralError(f"astral_margin_tagger: k must be at least 1, not {k}")
        if not temperature > 0:
            raise AstralError(
                f"astral_margin_tagger: temperature must be above 0, not {temperature}"
            )
        super().__init__(vocab, **kwargs)
        self.cost, self.k, self.temperature = (cost or IntegratedCost()).weights, k, temperature
        self.roles = TagRoles.from_tags(self.tags.names)

    def chain(self, tokens: TextFieldTensors, metadata: List[Dict[str, Any]]) -> Chain:
        raw = super().chain(tokens, metadata)
        moves = raw.transitions.start, raw.transitions.pairs, raw.transitions.end
        scaled = Transitions(*(scores / self.temperature for scores in moves))
        return Chain(raw.emissions / self.temperature, scaled, raw.lengths)

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        partial = list(map(self.tags.is_partial, sentences))
        if any(partial) and self.training:
            sentence = sentences[partial.index(True)]
            fault = "has a `?`" if sentence.unknown else "is labelled for only some of the types"
            raise AstralError(
                "The margin loss needs every tag, and the sentence that begins "
                f"{' '.join(sentence.words)[:80]!r} {fault}. Complete its tags, or train "
                "`astral_crf_tagger`, which learns from partial ones."
            )
        losses = margin_loss(chain, tags, self.cost, self.roles, self.k)
        # A partly labelled sentence can be scored, but has no gold path to measure a loss from.
        return losses * (1 - losses.new_tensor(partial))
