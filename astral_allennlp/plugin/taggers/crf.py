from collections.abc import Sequence

from allennlp.models import Model
from torch import Tensor

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.text.document import Sentence


@Model.register("astral_crf_tagger")
class CrfTagger(ChainTagger):
    """Registered as `astral_crf_tagger`: trained on the likelihood of the gold tags.

    Where some tags are `?`, or a file labels only some of the types, that is the total likelihood
    of all the paths that agree with what is known.
    """

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        if any(map(self.tags.is_partial, sentences)):
            allowed = self.tags.allowed(sentences, tags.size(1)).to(tags.device)
            return chain.log_partition() - chain.restricted(allowed).log_partition()
        return chain.log_partition() - chain.score(tags)
