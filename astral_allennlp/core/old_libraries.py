"""What differs on Python 3.10, where AllenNLP's own pins give torch 1.12 and transformers 4.20.

There all arithmetic is float32, and none of the faster kernels is used.
"""

from pathlib import Path
from typing import Any

import torch

from astral_allennlp.errors import AstralError

OLD_TORCH = torch.__version__ < "2"


def require_torch_2(feature: str) -> None:
    if OLD_TORCH:
        raise AstralError(f"{feature} needs torch 2, and so Python 3.11 or later.")


def fused_optimizer_options() -> dict[str, Any]:
    """Arguments that make an optimizer update each weight in a single pass, where torch can."""
    return {} if OLD_TORCH else {"fused": True}


def load_network(folder: Path, dtype: torch.dtype) -> tuple[Any, set[str]]:
    """A Hugging Face network, and the names of the weights that its checkpoint lacks."""
    from safetensors.torch import load_file
    from transformers import MODEL_MAPPING, AutoConfig, AutoModel

    if OLD_TORCH:  # transformers 4.20 predates the safetensors format
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        weights = load_file(folder / "model.safetensors")
        network, report = MODEL_MAPPING[type(config)].from_pretrained(
            None, config=config, state_dict=weights, output_loading_info=True
        )
    else:
        network, report = AutoModel.from_pretrained(
            folder, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    return network, set(report["missing_keys"])
