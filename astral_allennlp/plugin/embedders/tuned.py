from typing import Optional
from weakref import WeakKeyDictionary

from allennlp.modules import TokenEmbedder
from torch import Tensor

from astral_allennlp.encoders.tuning import LowerLayers, TopLayers
from astral_allennlp.plugin.data.passage import Passage, Place, locate, pad_words
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder, open_encoder


@TokenEmbedder.register("astral_tuned_transformer")
class TunedEmbedder(DocumentEmbedder):
    """Registered as `astral_tuned_transformer`: a transformer whose top `layers` learn.

    The layers below them read each document once, and are cached. The top ones read a sentence
    at a time, and are saved under `top`. The other arguments are `astral_transformer`'s.
    """

    def __init__(
        self,
        model_name: str,
        layers: int = 2,
        window: int = 512,
        overlap: int = 128,
        precision: str = "auto",
        restore_case: bool = False,
        encoder_layers: Optional[int] = None,
        pretrained_file: Optional[str] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        pretrained = open_encoder(
            model_name, precision, pretrained_file, serialization_dir, encoder_layers
        )
        top = TopLayers(pretrained, layers)
        lower = LowerLayers(pretrained, window, overlap, top.frozen)
        super().__init__(lower, precision, restore_case)
        self.top, self._lower = top, lower
        self._piece_counts: WeakKeyDictionary[Passage, Tensor] = WeakKeyDictionary()

    def forward(self, passages: Tensor, sentences: Tensor) -> Tensor:
        places, counts = [], []
        for place in locate(passages, sentences):
            each = self._count_pieces(place.passage)
            start, end = int(each[: place.start].sum()), int(each[: place.end].sum())
            places.append(Place(place.passage, start, end))
            counts.append(each[place.start : place.end])
        return pad_words(self.top(self._rows(places).squeeze(1), counts), passages)

    def _count_pieces(self, passage: Passage) -> Tensor:
        if passage not in self._piece_counts:
            self._piece_counts[passage] = self._lower.count_pieces(self._words(passage))
        return self._piece_counts[passage]
