from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any, Dict, List, Optional

import torch
from allennlp.common.checks import check_dimensions_match
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.modules.seq2seq_encoders import PassThroughEncoder
from allennlp.nn import InitializerApplicator
from allennlp.nn.util import get_mask_from_sequence_lengths
from torch import Tensor, nn

from astral_allennlp.archive.manifest import Manifest, stored_manifest
from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.corpus.schemes import encode
from astral_allennlp.encoders.precision import choose_dtype
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.plugin.taggers.adversaries import Adversary
from astral_allennlp.plugin.taggers.distillation import distillation_losses
from astral_allennlp.plugin.taggers.extra_text import ExtraText
from astral_allennlp.plugin.taggers.metric import SpanF1
from astral_allennlp.plugin.taggers.stored import FormatStamp, start_from
from astral_allennlp.plugin.taggers.tags import TagSet
from astral_allennlp.plugin.wiring.input_dims import InfersInputDims
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.text.document import Sentence, Span, split_nested


class ChainTagger(InfersInputDims, Model):
    """All our taggers share one network, and differ in their loss.

    In ASTRAL's notation, E is the output of `text_field_embedder`, E′ = `pre_encoder`(E),
    H = `encoder`(E′) and H′ = `post_encoder`(H). A linear layer turns H′ into a chain's emissions.

    Args:
        dropout: Variational dropout, on E and H.
        adversary: Adds a second loss, with E′ and H′ perturbed.
        training_precision: `auto`, `bfloat16` or `float32`. Tagging is always in float32.
        pretrained_file: An archive whose weights the model starts from.
        entity_bias: Added to a tagging's score for each of its entities, but not in the loss.
            A positive one trades precision for recall.
    """

    default_predictor = "astral_ner"
    stack = ("text_field_embedder", "pre_encoder", "encoder", "post_encoder")
    #: In a distributed run, a worker may go through its batches without waiting for the others.
    validates_alone = True
    #: That of the archive that the model was loaded from, if it had one.
    manifest: Optional[Manifest] = None
    #: How many layers of nested entities it finds. Its chain holds a batch once for each.
    depth = 1

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Seq2SeqEncoder,
        pre_encoder: Optional[Seq2SeqEncoder] = None,
        post_encoder: Optional[Seq2SeqEncoder] = None,
        dropout: float = 0.0,
        adversary: Optional[Adversary] = None,
        training_precision: str = "float32",
        pretrained_file: Optional[str] = None,
        initializer: Optional[InitializerApplicator] = None,
        entity_bias: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.format = FormatStamp()
        self.tags = TagSet.from_vocabulary(vocab)
        self.text_field_embedder = text_field_embedder
        self.pre_encoder = pre_encoder or PassThroughEncoder(text_field_embedder.get_output_dim())
        self.encoder = encoder
        self.post_encoder = post_encoder or PassThroughEncoder(encoder.get_output_dim())
        for below, above in pairwise(self.stack):
            dims = getattr(self, below).get_output_dim(), getattr(self, above).get_input_dim()
            check_dimensions_match(*dims, f"{below}'s output", f"{above}'s input")
        self.dropout = InputVariationalDropout(dropout)
        self.training_precision = training_precision

        self._add_emission_layers()
        for name, legal in zip(("start", "pairs", "end"), self.tags.legal_moves(), strict=True):
            self.register_parameter(f"{name}_scores", nn.Parameter(torch.zeros(legal.shape)))
            self.register_buffer(f"illegal_{name}", ~legal, persistent=False)
        self.register_buffer(
            "tag_bias", float(entity_bias) * self.tags.first_tags(), persistent=False
        )

        self.extra_text: Sequence[ExtraText] = ()
        self.f1 = SpanF1(nested=self.depth > 1)
        # Not AllenNLP's `Average`, which waits for every worker: each attacks batches of its own.
        self._adversarial_gaps: list[float] = []
        self._warned_types: set[str] = set()
        if initializer:
            initializer(self)
        # The adversary joins last, so that its warm-up is not taken from the earlier model.
        self.adversary: Optional[Adversary] = None
        if pretrained_file:
            start_from(pretrained_file, self)
        self.adversary = adversary

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        """Each sentence's loss, given its gold `tags` (batch, length). Shape: (batch,)"""
        raise NotImplementedError

    def entities(self, chain: Chain, scored: bool = True) -> list[tuple[Span, ...]]:
        """Each sentence's best tagging. A span's score is its probability over all taggings."""
        best = chain.viterbi()
        paths = zip(best.tolist(), chain.lengths.tolist(), strict=True)
        found = [self.tags.spans(path[:length]) for path, length in paths]
        if not scored:
            return found
        places = [(row, span.start, span.end) for row, spans in enumerate(found) for span in spans]
        scores = iter(chain.span_marginals(best, best.new_tensor(places)).tolist())
        return [tuple(replace(span, score=next(scores)) for span in spans) for spans in found]

    def transitions(self) -> Transitions:
        return Transitions(
            self.start_scores.masked_fill(self.illegal_start, -inf),
            self.pairs_scores.masked_fill(self.illegal_pairs, -inf),
            self.end_scores.masked_fill(self.illegal_end, -inf),
        )

    def chain(self, tokens: TextFieldTensors, metadata: List[Dict[str, Any]]) -> Chain:
        """The scores of every tagging of a batch."""
        return self._biased(self.unbiased_chain(tokens, metadata))

    def unbiased_chain(self, tokens: TextFieldTensors, metadata: List[Dict[str, Any]]) -> Chain:
        """The scores as the loss sees them, without `entity_bias`."""
        return self._chain(self.encoded(tokens, metadata), self._mask(metadata))

    def encoded(self, tokens: TextFieldTensors, metadata: List[Dict[str, Any]]) -> Tensor:
        """H′, from which the emissions are computed. Shape: (batch, length, dim)"""
        mask = self._mask(metadata)
        return self._encode(self._embed(tokens, mask), mask)

    def forward(
        self,
        tokens: TextFieldTensors,
        metadata: List[Dict[str, Any]],
        tags: Optional[Tensor] = None,
    ) -> Dict[str, Any]:
        sentences = [fields["sentence"] for fields in metadata]
        output: Dict[str, Any] = {"words": [list(sentence.words) for sentence in sentences]}
        if tags is None:
            found = self.entities(self.chain(tokens, metadata), scored=False)
        else:
            encoded, loss = self.encode_with_loss(tokens, metadata, tags, self.adversary)
            for text in self.extra_text if self.training else ():
                loss = loss + text.loss(self.encode_with_loss, tags.device)
            if not loss.isfinite():
                raise AstralError(
                    f"The loss is {loss.item()} on the batch that begins "
                    f"{' '.join(sentences[0].words)[:80]!r}. Try a lower learning rate or epsilon."
                )
            chain = self._biased(self._chain(encoded.detach(), self._mask(metadata)))
            found, output["loss"] = self.entities(chain, scored=False), loss
            self._score(found, sentences, metadata)
        if not self.training:
            outermost = (split_nested(spans)[0] for spans in found)
            output["tags"] = list(map(encode, outermost, map(len, output["words"])))
        return output

    def get_metrics(self, reset: bool = False) -> Dict[str, float]:
        if not reset:  # for the progress bar, which has room for little
            return {"f1-measure-overall": self.f1.overall.f1}
        metrics = self.f1.get_metric(reset)
        if self.adversary and self.training:
            gaps = sum(from_every_worker(self._adversarial_gaps), [])
            metrics["adversarial-gap"], self._adversarial_gaps = fmean(gaps or [0.0]), []
        return metrics

    def encode_with_loss(
        self,
        tokens: TextFieldTensors,
        metadata: List[Dict[str, Any]],
        tags: Tensor,
        adversary: Optional[Adversary],
    ) -> tuple[Tensor, Tensor]:
        """H′ and the batch's mean loss: eq. 9, or eq. 15 if the adversary attacks."""
        mask, sentences = self._mask(metadata), [fields["sentence"] for fields in metadata]
        embedded = self._embed(tokens, mask)

        def mean_loss(encoded: Tensor) -> Tensor:
            chain = self._chain(encoded, mask)
            loss = self.loss(chain, tags, sentences).mean()
            return sum(distillation_losses(chain.emissions, metadata), loss)

        is_learning = self.training and torch.is_grad_enabled()
        if not (is_learning and adversary and adversary.attacks_now()):
            encoded = self._encode(embedded, mask)
            return encoded, mean_loss(encoded)
        encode = partial(self._encode, mask=mask)
        rounds = adversary.next_attack().run(embedded, mask, encode, mean_loss, self.parameters())
        if adversary is self.adversary:
            self._adversarial_gaps.append((rounds.adversarial - rounds.primal).item())
        return rounds.encoded, rounds.primal + rounds.adversarial

    def _add_emission_layers(self) -> None:
        self.emissions = nn.Linear(self.post_encoder.get_output_dim(), len(self.tags.names))

    def _mask(self, metadata: List[Dict[str, Any]]) -> Tensor:
        lengths = [len(fields["words"]) for fields in metadata]
        on_device = torch.tensor(lengths, device=self.start_scores.device)
        return get_mask_from_sequence_lengths(on_device, max(lengths))

    def _embed(self, tokens: TextFieldTensors, mask: Tensor) -> Tensor:
        with self._autocast():
            return self.pre_encoder(self.dropout(self.text_field_embedder(tokens)), mask).float()

    def _encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        with self._autocast():
            return self.post_encoder(self.dropout(self.encoder(embedded, mask)), mask).float()

    def _chain(self, encoded: Tensor, mask: Tensor) -> Chain:
        return Chain(self.emissions(encoded), self.transitions(), mask.sum(1))

    def _biased(self, chain: Chain) -> Chain:
        return Chain(chain.emissions + self.tag_bias, chain.transitions, chain.lengths)

    @classmethod
    def _load(cls, config: Any, serialization_dir: str, *args: Any, **kwargs: Any) -> Model:
        # AllenNLP deletes the unpacked archive before it builds the predictor, which needs this.
        model = super()._load(config, serialization_dir, *args, **kwargs)
        model.manifest = stored_manifest(Path(serialization_dir))
        return model

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        # An adversary with a warm-up stores its count of batches among the weights. They must
        # load even if this model has another adversary than they were trained with, or none.
        if not (self.adversary and self.adversary.warm_up):
            state_dict.pop(f"{prefix}adversary.batches", None)
        else:
            state_dict.setdefault(f"{prefix}adversary.batches", self.adversary.batches)
        super()._load_from_state_dict(state_dict, prefix, *args)

    def _autocast(self) -> torch.autocast:
        device = self.start_scores.device
        is_bfloat16 = choose_dtype(self.training_precision, device) == torch.bfloat16
        return torch.autocast(device.type, torch.bfloat16, enabled=is_bfloat16 and self.training)

    def _score(
        self,
        found: Sequence[Sequence[Span]],
        sentences: Sequence[Sentence],
        metadata: List[Dict[str, Any]],
    ) -> None:
        if self.training:
            self.f1.learn(sentences)
        documents = None if self.training else [fields.get("document", 0) for fields in metadata]
        self.f1(found, sentences, documents)
        labels = {span.label for sentence in sentences for span in sentence.all_spans}
        for label in sorted(labels.difference(self.tags.types, self._warned_types)):
            log.warning(f"the type {label} is not in the training data, so it scores 0")
            self._warned_types.add(label)
