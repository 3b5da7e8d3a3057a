"""transformers 4.20, which the stock AllenNLP pins, predates the format of today's weights."""

from pathlib import Path
from typing import Any


def load_network(name: str) -> tuple[Any, dict[str, Any]]:
    """The network in float32 and the loading report, from a folder's or a hub id's safetensors."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file
    from transformers import MODEL_MAPPING, AutoConfig

    config, file = AutoConfig.from_pretrained(name, trust_remote_code=False), "model.safetensors"
    weights = load_file(Path(name, file) if Path(name).is_dir() else hf_hub_download(name, file))
    return MODEL_MAPPING[type(config)].from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True
    )
