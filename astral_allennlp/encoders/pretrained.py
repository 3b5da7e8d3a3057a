"""Loads a Hugging Face encoder, checks that it is usable, and tells one encoder from another."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import compress
from typing import Any

import torch
from torch import Tensor

from astral_allennlp.encoders.bert_layers import Padded, has_decoder, hidden_states
from astral_allennlp.encoders.hub import VOCABULARY_FILES, find_encoder, has_vocabulary
from astral_allennlp.errors import AstralError

#: Keys of an encoder's config that only say where and how it was saved.
_INCIDENTAL = {"_name_or_path", "architectures", "dtype", "torch_dtype", "transformers_version"}
#: How a tokenizer splits this is part of its identity. Stored weights depend on it: never edit it.
_SAMPLE_TEXT = " The Mayor of Zürich thanked McAllister and UNESCO in 1987"


@dataclass(frozen=True, eq=False)
class Pretrained:
    """A frozen transformer and its tokenizer."""

    name: str
    tokenizer: Any
    network: Any
    #: Weights that the checkpoint lacks, such as RoBERTa's pooler. They are random, and unused.
    absent: frozenset[str]
    #: The commit on the Hugging Face hub that was loaded. A folder has none.
    revision: str | None = None

    @classmethod
    def load(cls, name: str, dtype: torch.dtype, revision: str | None = None) -> "Pretrained":
        """`name` is a folder or a Hugging Face id. No code that comes with a model is run."""
        from transformers import AutoModel, AutoTokenizer

        folder, commit = find_encoder(name, revision)
        with _explaining_failure(name, "could not be loaded"), _quiet_transformers():
            if not (folder / "config.json").is_file():
                raise ValueError("it has no config.json")
            # transformers would build an empty tokenizer, to which every word is unknown.
            if not has_vocabulary(folder):
                raise ValueError(
                    f"it has no tokenizer files, such as {', '.join(VOCABULARY_FILES)}. "
                    "Save them there with `tokenizer.save_pretrained`"
                )
            network, report = AutoModel.from_pretrained(
                folder, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        tokenizer.split_special_tokens = True  # so that `<s>` in a text is only text
        network.eval().requires_grad_(False)
        pretrained = cls(name, tokenizer, network, frozenset(report["missing_keys"]), commit)
        pretrained._check_weights()
        pretrained._check_tokenizer()
        pretrained.cast(dtype)
        return pretrained

    def cast(self, dtype: torch.dtype) -> None:
        """Gives every weight this type, and checks that the network then runs.

        transformers leaves some in float32, such as DeBERTa's attention biases. Buffers are not
        cast, because those of rotary position embeddings need their precision.
        """
        for weight in self.network.parameters():
            if weight.is_floating_point():
                weight.data = weight.data.to(dtype)
        self.check_that_it_runs(str(dtype).removeprefix("torch."))

    @torch.no_grad()
    def check_that_it_runs(self, precision: str) -> None:
        """A network of any kind will do, if each of its layers gives a vector for each piece."""
        config = self.network.config
        ids = torch.zeros(1, 8, dtype=torch.long, device=self.network.device)
        failure = f"is a {config.model_type} model, which cannot encode words in {precision}"
        with _explaining_failure(self.name, failure), _quiet_transformers():
            (layers,) = hidden_states(self.network, [Padded(ids, torch.ones_like(ids))])
            if layers.shape[1:] != (*ids.shape, config.hidden_size):
                raise ValueError("its layers do not each give one vector for each wordpiece")

    @property
    def longest_input(self) -> int:
        """In wordpieces. A network with only relative positions, such as T5, gets 512."""
        positions = getattr(self.network.config, "max_position_embeddings", None) or 0
        # RoBERTa's family reserves two of its positions.
        return min(positions - 2 if positions > 0 else 512, self.tokenizer.model_max_length)

    @cached_property
    def identity(self) -> bytes:
        """A digest of the word embeddings, which an archive checks.

        It is the same under any name, precision and version of transformers.
        """
        return _digest(self.network.get_input_embeddings().weight)

    @cached_property
    def vocabulary_identity(self) -> bytes:
        """A digest of each wordpiece's id and of how a sample is split, which an archive checks."""
        sample = self.tokenizer.backend_tokenizer.encode(_SAMPLE_TEXT, add_special_tokens=False)
        ids = list(compress(sample.ids, sample.attention_mask))  # a tokenizer may be set to pad
        return sha256(json.dumps([sorted(self._vocabulary.items()), ids]).encode()).digest()

    @cached_property
    def fingerprint(self) -> bytes:
        """A digest of every weight, the config and the tokenizer, which keys the feature cache."""
        weights = self.network.named_parameters()
        digests = [_digest(weight) for name, weight in weights if name not in self.absent]
        rules = self.tokenizer.backend_tokenizer.to_str().encode()
        config = self.network.config.to_dict()
        settings = sorted((key, config[key]) for key in config.keys() - _INCIDENTAL)
        return sha256(b"".join(digests) + rules + repr(settings).encode()).digest()

    @property
    def _vocabulary(self) -> dict[str, int]:
        """Without tokens such as `<mask>`, which versions of transformers add differently."""
        pieces = self.tokenizer.get_vocab().items()
        return {piece: index for piece, index in pieces if not piece.startswith(("<", "["))}

    def _check_weights(self) -> None:
        """Only the parts that never run may be missing from the checkpoint."""
        unused = ("pooler.", "decoder.") if has_decoder(self.network) else ("pooler.",)
        names = (name for name, _ in self.network.named_parameters() if name in self.absent)
        if needed := [name for name in names if not name.startswith(unused)]:
            raise AstralError(
                f"The encoder {self.name!r} lacks {len(needed)} of its weights, such as "
                f"{needed[0]}. They would be drawn at random each time that it loads. "
                "Check that its config.json belongs to its checkpoint."
            )

    def _check_tokenizer(self) -> None:
        if not self.tokenizer.is_fast:
            raise AstralError(
                f"The encoder {self.name!r} has no fast tokenizer, which is needed to match its "
                "wordpieces to words."
            )
        with _explaining_failure(self.name, "does not read text"):
            embedded = len(self.network.get_input_embeddings().weight)
        pieces = max(self._vocabulary.values(), default=-1) + 1
        if not 0 < pieces <= embedded:
            raise AstralError(
                f"The tokenizer of the encoder {self.name!r} does not belong to its weights: "
                f"it has {pieces:,} wordpieces, and they embed {embedded:,}."
            )


def _digest(weight: Tensor) -> bytes:
    bits = weight.detach().bfloat16().cpu().contiguous().view(torch.int16)
    return sha256(bits.numpy().data).digest()


@contextmanager
def _explaining_failure(name: str, failure: str) -> Iterator[None]:
    """Each architecture and file format has errors of its own, and tokenizers raises bare ones."""
    try:
        yield
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise AstralError(f"The encoder {name!r} {failure}: {reason}.") from error


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would draw a progress bar, and report the unused language-model head, on every load."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
