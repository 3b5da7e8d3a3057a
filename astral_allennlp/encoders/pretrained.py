"""Loads a Hugging Face encoder, checks that it is usable, and tells one encoder from another."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from astral_allennlp.encoders.bert_layers import Padded, has_decoder, hidden_states
from astral_allennlp.encoders.hub import VOCABULARY_FILES, find_encoder, has_vocabulary
from astral_allennlp.encoders.int8.checkpoint import Checkpoint
from astral_allennlp.encoders.vocabulary import (
    ordinary_pieces,
    reading_plain_text,
    vocabulary_digest,
)
from astral_allennlp.errors import AstralError

#: Keys of an encoder's config that only say where and how it was saved.
_INCIDENTAL = {"_name_or_path", "architectures", "dtype", "torch_dtype", "transformers_version"}


@dataclass(frozen=True, eq=False)
class Pretrained:
    """A frozen transformer and its tokenizer."""

    name: str
    folder: Path
    tokenizer: Any
    #: The tokenizer as it was stored, in JSON.
    tokenizer_json: str
    network: Any
    #: Weights that the checkpoint lacks, such as RoBERTa's pooler. They are random, and unused.
    absent: frozenset[str]
    #: The commit on the Hugging Face hub that was loaded. A folder has none.
    revision: str | None = None

    @classmethod
    def load(
        cls, name: str, dtype: torch.dtype, revision: str | None = None, layers: int | None = None
    ) -> "Pretrained":
        """`name` is a folder or a Hugging Face id. No code that comes with a model is run.

        With `layers`, at most that many are loaded, from the first.
        """
        from transformers import AutoConfig, AutoModel, AutoTokenizer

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
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if layers and layers < config.num_hidden_layers:
                config.num_hidden_layers = layers
                if getattr(config, "layer_types", None):
                    config.layer_types = config.layer_types[:layers]
            network, report = AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=dtype,
                trust_remote_code=False,
                output_loading_info=True,
            )
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.is_fast:
            raise AstralError(
                f"The encoder {name!r} has no fast tokenizer, which is needed to match its "
                "wordpieces to words."
            )
        rules, absent = tokenizer.backend_tokenizer.to_str(), frozenset(report["missing_keys"])
        reading_plain_text(tokenizer.backend_tokenizer)
        tokenizer.split_special_tokens = True  # or calling it would undo that
        network.eval().requires_grad_(False)
        pretrained = cls(name, folder, tokenizer, rules, network, absent, commit)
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
        return vocabulary_digest(self.tokenizer.backend_tokenizer)

    @cached_property
    def fingerprint(self) -> bytes:
        """A digest of every weight, the config and the tokenizer, which keys the feature cache."""
        weights = self.network.named_parameters()
        digests = [_digest(weight) for name, weight in weights if name not in self.absent]
        rules = self.tokenizer_json.encode()
        config = self.network.config.to_dict()
        settings = sorted((key, config[key]) for key in config.keys() - _INCIDENTAL)
        return sha256(b"".join(digests) + rules + repr(settings).encode()).digest()

    def checkpoint(self) -> Checkpoint:
        """The weights as they are in memory, for conversion to int8."""
        weights = self.network.state_dict()
        return Checkpoint(
            self.network.config.to_dict(),
            self.tokenizer_json,
            lambda name, rows: weights[name][rows].float().cpu().numpy(),
        )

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
        with _explaining_failure(self.name, "does not read text"):
            embedded = len(self.network.get_input_embeddings().weight)
        pieces = max(ordinary_pieces(self.tokenizer.backend_tokenizer).values(), default=-1) + 1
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
