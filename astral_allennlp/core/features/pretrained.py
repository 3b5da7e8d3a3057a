"""Loads a Hugging Face encoder, and tells one from another."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from astral_allennlp.core.features import old_transformers
from astral_allennlp.core.precision import OLD_TORCH
from astral_allennlp.errors import AstralError

#: Keys of an encoder's config that only say where and how it was saved.
_INCIDENTAL = {"_name_or_path", "architectures", "dtype", "torch_dtype", "transformers_version"}


@dataclass(frozen=True, eq=False)
class Pretrained:
    name: str
    tokenizer: Any
    network: Any
    #: Weights that the checkpoint lacks, such as RoBERTa's pooler. They are random, and unused.
    absent: frozenset[str]
    #: The commit on the Hugging Face hub that was loaded. A folder has none.
    revision: str | None = None

    @classmethod
    def load(cls, name: str, dtype: torch.dtype) -> "Pretrained":
        """`name` is a Hugging Face id or a folder. No code that comes with a model is run."""
        from safetensors import SafetensorError
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        # It would report the unused language-model head at length, on every load.
        verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        if _is_at_hand(name):
            logging.disable_progress_bar()
        try:
            if OLD_TORCH:
                network, report = old_transformers.load_network(name)
            else:
                network, report = AutoModel.from_pretrained(
                    name, dtype=dtype, trust_remote_code=False, output_loading_info=True
                )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise AstralError(
                f"The encoder {name!r} could not be loaded. It must be a folder, or a Hugging Face "
                f"id that this machine can fetch or has fetched. {str(error).splitlines()[0]}"
            ) from error
        finally:
            logging.set_verbosity(verbosity)
            if bars:
                logging.enable_progress_bar()
        if not tokenizer.is_fast:
            raise AstralError(f"The encoder {name!r} has no fast tokenizer, which offsets need.")
        network.eval().requires_grad_(False)
        return cls(name, tokenizer, network, frozenset(report["missing_keys"]), _revision(name))

    @property
    def longest_input(self) -> int:
        # RoBERTa's family reserves two of its positions.
        positions = getattr(self.network.config, "max_position_embeddings", 514) - 2
        return min(positions, self.tokenizer.model_max_length)

    @cached_property
    def identity(self) -> bytes:
        """What an archive checks: a digest that outlasts renaming, precision and library alike."""
        return _digest(self.network.get_input_embeddings().weight)

    @cached_property
    def fingerprint(self) -> bytes:
        """What the cache checks: a digest of every weight, the config and the tokenizer."""
        weights = self.network.named_parameters()
        digests = [_digest(weight) for name, weight in weights if name not in self.absent]
        rules = self.tokenizer.backend_tokenizer.to_str().encode()
        config = self.network.config.to_dict()
        settings = sorted((key, config[key]) for key in config.keys() - _INCIDENTAL)
        return sha256(b"".join(digests) + rules + repr(settings).encode()).digest()


def _digest(weight: Tensor) -> bytes:
    bits = weight.detach().bfloat16().cpu().contiguous().view(torch.int16)
    return sha256(bits.numpy().data).digest()


def _is_at_hand(name: str) -> bool:
    """Whether loading will be quick. A download should show its progress."""
    from os.path import isdir

    from huggingface_hub import try_to_load_from_cache

    try:
        return isdir(name) or isinstance(try_to_load_from_cache(name, "config.json"), str)  # noqa: PTH112
    except ValueError:  # not even the shape of an id; loading will say so
        return True


def _revision(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return None
    return Path(str(try_to_load_from_cache(name, "config.json"))).parent.name
