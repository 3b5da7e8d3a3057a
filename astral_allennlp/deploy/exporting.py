"""Writes an archive that carries its encoders, for machines with no network."""

import gzip
import json
import os
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from astral_allennlp.deploy.archives import (
    explaining_damage,
    find_model,
    leaving_no_trace,
    open_predictor,
)
from astral_allennlp.errors import AstralError


def export_model(model: str | os.PathLike[str], target: Path, progress: bool = False) -> None:
    """`target` is replaced only once the new archive is whole, and its contents have loaded."""
    source = find_model(model)
    if target.exists() and (
        target.samefile(source) or source.resolve() in target.resolve().parents
    ):
        raise AstralError(f"{target} would overwrite the model itself. Name another file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".exporting-", dir=target.parent) as scratch:
        contents, packed = Path(scratch, "contents").absolute(), Path(scratch, "archive")
        with leaving_no_trace():
            with explaining_damage(source):
                config = _unpack(source, contents)
            _add_encoders(sorted(set(_encoder_names(config))), contents)
        open_predictor(contents, "cpu")  # which also checks that each encoder is the right one
        _pack(contents, packed, progress)
        packed.replace(target)


def _unpack(source: Path, contents: Path) -> Any:
    """Copies the model, and none of a run's checkpoints or logs. Returns its config."""
    from allennlp.models.archival import extracted_archive, get_weights_path

    from astral_allennlp.plugin.embedders.documents import ENCODER_INDEX

    if source.is_file():
        with extracted_archive(source) as folder:
            return _unpack(Path(folder), contents)
    shutil.copytree(source / "vocabulary", contents / "vocabulary")
    shutil.copyfile(get_weights_path(source), contents / "weights.th")
    shutil.copyfile(source / "config.json", contents / "config.json")
    if (source / "meta.json").exists():
        shutil.copyfile(source / "meta.json", contents / "meta.json")
    if (source / ENCODER_INDEX).exists():
        shutil.copytree(source / ENCODER_INDEX.parent, contents / ENCODER_INDEX.parent)
    return json.loads((contents / "config.json").read_bytes())["model"]


def _encoder_names(config: Any) -> Iterator[str]:
    if isinstance(config, dict):
        if "model_name" in config:
            if config.get("type") not in ("astral_transformer", "astral_tuned_transformer"):
                raise AstralError(
                    f"This model loads {config['model_name']} through `{config.get('type')}`, "
                    "which cannot read it from an archive. Only our transformer embedders can."
                )
            yield config["model_name"]
        config = list(config.values())
    if isinstance(config, list):
        for part in config:
            yield from _encoder_names(part)


def _add_encoders(names: list[str], contents: Path) -> None:
    import torch

    from astral_allennlp.core.features.pretrained import Pretrained
    from astral_allennlp.plugin.embedders.documents import ENCODER_INDEX, ENCODER_INDEX_VERSION

    index = contents / ENCODER_INDEX
    if not names or index.exists():
        return
    folders = {name: str(number) for number, name in enumerate(names)}
    for name, folder in folders.items():
        # Whatever precision this machine prefers, the other may have only float32.
        _save(Pretrained.load(name, torch.float32), index.parent / folder)
    index.write_text(json.dumps({"format_version": ENCODER_INDEX_VERSION, "folders": folders}))


def _save(encoder: Any, folder: Path) -> None:
    from safetensors.torch import save_file

    # `save_pretrained` draws a progress bar, even for one file.
    weights = encoder.network.state_dict()
    encoder.network.config.save_pretrained(folder)
    encoder.tokenizer.save_pretrained(folder)
    save_file(
        {name: weights[name].clone() for name in weights.keys() - encoder.absent},
        folder / "model.safetensors",
        metadata={"format": "pt"},
    )


def _pack(contents: Path, packed: Path, progress: bool) -> None:
    files = sorted(path for path in contents.rglob("*") if path.is_file())
    size = sum(path.stat().st_size for path in files)
    # Weights hardly compress, so a higher level would only take longer.
    with (
        gzip.open(packed, "wb", compresslevel=1) as stream,
        tqdm.wrapattr(
            stream, "write", size, desc="packing", leave=False, delay=2, disable=not progress
        ) as counted,
        tarfile.open(fileobj=counted, mode="w|") as archive,
    ):
        for path in files:
            archive.add(path, path.relative_to(contents).as_posix())
