"""Weights that come from an archive: their format version, and starting a run from them."""

from typing import Any

import torch
from allennlp.common.file_utils import cached_path
from allennlp.models.archival import get_weights_path
from allennlp.nn.util import read_state_dict
from torch import nn

from astral_allennlp.archive.reading import as_folder
from astral_allennlp.core.astral.memory import WordMemory
from astral_allennlp.core.unit_vectors import FrozenVectors
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.messages import log

#: Raise this when stored weights change their names or meaning, and migrate the older ones here.
FORMAT_VERSION = 1


class FormatStamp(nn.Module):
    """Puts the format version among a model's weights, so checkpoints and archives both have it."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("version", torch.tensor(FORMAT_VERSION))

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        stored = int(state_dict.get(prefix + "version", 0))
        check_version("The weights", stored, FORMAT_VERSION)
        super()._load_from_state_dict(state_dict, prefix, *args)


def start_from(archive: str, model: nn.Module) -> None:
    """Copies an archive's weights into `model`, whose vocabulary extends the archive's.

    Old words and tags keep their ids, so each old tensor is the leading corner of the new one.
    """
    with as_folder(cached_path(archive)) as folder:
        earlier = read_state_dict(get_weights_path(folder))
    for name, parameter in model.named_parameters():
        if (old := earlier.get(name)) is None:
            continue  # loading decides whether the model can do without it
        # Only a vocabulary can grow. It is a tensor's first axis, or both axes of the transitions.
        fixed = slice(2 if name == "pairs_scores" else 1, None)
        if old.shape[fixed] != parameter.shape[fixed] or old.shape[:1] > parameter.shape[:1]:
            raise _mismatch(archive, f"{name} is {list(old.shape)}, not {list(parameter.shape)}")
        earlier[name] = parameter.detach().clone()
        earlier[name][tuple(map(slice, old.shape))] = old
    vectors = {n: m.rows for n, m in model.named_modules() if isinstance(m, FrozenVectors)}
    loaded = model.load_state_dict(earlier, strict=False)
    if differing := sorted(loaded.missing_keys + loaded.unexpected_keys):
        if differing[0].startswith("inner_emissions."):
            raise AstralError(
                f"A run from {archive} must keep its depth of nesting, or its flatness."
            )
        raise _mismatch(archive, f"only one of them has {differing[0]}")
    for name, rows in vectors.items():
        if rows.any() and not torch.equal(rows, earlier[f"{name}.rows"]):
            log.warning(
                f"{archive} learned to read its own pretrained vectors, so this run keeps those. "
                f"The other ones that the config names are not used ({name})."
            )
    for module in model.modules():
        if isinstance(module, WordMemory):
            module.keep_contents()


def _mismatch(archive: str, how: str) -> AstralError:
    return AstralError(
        f"{archive} holds another network than this config describes: {how}. "
        "Use the config and the encoder that it was trained with. "
        "`astral train --start` does so by itself if it is given no --config."
    )
