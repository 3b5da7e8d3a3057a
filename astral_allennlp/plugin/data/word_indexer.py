from collections.abc import Callable
from typing import Any, ClassVar, Dict, List

from allennlp.data import Token, TokenIndexer, Vocabulary


class WordIndexer(TokenIndexer):
    """An indexer that needs no vocabulary. A subclass lists what to compute from each word."""

    #: By the name of the embedder's argument that receives it.
    features: ClassVar[dict[str, Callable[[str], Any]]]

    def count_vocab_items(self, token: Token, counter: Dict[str, Dict[str, int]]) -> None:
        pass

    def tokens_to_indices(self, tokens: List[Token], vocabulary: Vocabulary) -> Dict[str, Any]:
        return {name: [of(token.text) for token in tokens] for name, of in self.features.items()}

    def get_empty_token_list(self) -> Dict[str, Any]:
        return {name: [] for name in self.features}
