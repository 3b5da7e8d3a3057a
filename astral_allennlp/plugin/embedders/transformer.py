from typing import Optional

import torch
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn

from astral_allennlp.encoders import spelling
from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.passage import Passage, locate, pad_words
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder, open_encoder


@TokenEmbedder.register("astral_transformer")
class TransformerEmbedder(DocumentEmbedder):
    """Registered as `astral_transformer`: a frozen transformer's view of a word in its document.

    Documents are encoded once, in windows of `window` wordpieces that share `overlap`. The layers
    are averaged into `bands`, and only the weights that mix the bands are learned and saved.
    With `restore_case`, the transformer reads all-capital sentences in ordinary case.
    With `restore_spacing`, it reads words with the spacing of their text, as in its pretraining,
    and not with a space before each. Scripts that are written without spaces need that.
    `precision` is `auto`, `bfloat16`, `float32` or `int8`, which off a CPU is the same as `auto`.
    With `encoder_layers`, only that many of its layers are loaded and run, from the first.
    `pretrained_file` is the archive that a run starts from, which may carry the encoder.
    """

    def __init__(
        self,
        model_name: str,
        window: int = 512,
        overlap: int = 128,
        bands: int = 3,
        precision: str = "auto",
        restore_case: bool = False,
        restore_spacing: bool = False,
        encoder_layers: Optional[int] = None,
        pretrained_file: Optional[str] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        if bands < 1:
            raise AstralError(f"bands must be at least 1, not {bands}")
        pretrained = open_encoder(
            model_name, precision, pretrained_file, serialization_dir, encoder_layers
        )
        encoder = DocumentEncoder(pretrained, window, overlap, bands)
        super().__init__(encoder, precision, restore_case)
        self.restore_spacing = restore_spacing
        self.band_weights = nn.Parameter(torch.zeros(encoder.word_shape[0]))

    def forward(self, passages: Tensor, sentences: Tensor) -> Tensor:
        # Shape: (words in the batch, bands, dim)
        bands = self._rows(locate(passages, sentences))
        return pad_words((bands * self.band_weights.softmax(0).unsqueeze(1)).sum(1), passages)

    def _words(self, passage: Passage) -> list[str]:
        words = super()._words(passage)
        if self.restore_spacing:
            return spelling.restore_spacing(words, passage.sentences, passage.offsets)
        return words
