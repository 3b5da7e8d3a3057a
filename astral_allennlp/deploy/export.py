"""Writes an archive that carries its encoders, for machines with no network."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from astral_allennlp.archive.config import CONFIG_NAME, config_objects, encoder_names, parse_config
from astral_allennlp.archive.encoders import (
    CONVERTED_FOLDER,
    ENCODERS_FOLDER,
    carried_encoders,
    name_in_index,
    write_index,
)
from astral_allennlp.archive.location import WEIGHTS_NAMES, find_model
from astral_allennlp.archive.manifest import MANIFEST_NAME, Encoder, Manifest, read_manifest
from astral_allennlp.archive.reading import as_folder
from astral_allennlp.archive.student import ENCODER_SETTINGS_NAME, STUDENT_FOLDER
from astral_allennlp.archive.writing import ARCHIVED_VOCABULARY, find_weights, write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, refuse_to_overwrite
from astral_allennlp.loading import choose_backend, needs_torch
from astral_allennlp.messages import log
from astral_allennlp.plugin.opening import leaving_no_trace
from astral_allennlp.tagging.onnx.transformer import EncoderSettings

_OUR_EMBEDDERS = ("astral_transformer", "astral_tuned_transformer")
_VOCABULARIES = "vocabulary", ARCHIVED_VOCABULARY


def export_model(model: AnyPath, target: Path) -> None:
    """`target` is replaced only once the new archive is whole, and its contents have loaded."""
    source = find_model(model)
    refuse_to_overwrite(target, [source], or_inside=target.exists())
    manifest = read_manifest(source)
    with TemporaryDirectory() as scratch:
        contents = Path(scratch)
        _copy_model(source, contents)
        (contents / MANIFEST_NAME).write_text(manifest.to_json())
        _add_converted_encoder(contents, manifest)
        if find_spec("torch") or needs_torch(manifest, "cpu"):
            _add_encoders(contents, manifest)
        elif (contents / CONVERTED_FOLDER).is_dir() and not carried_encoders(contents):
            log.info(
                "With no torch here, the archive gets only the int8 form of its encoder. That is "
                "enough to tag on a CPU. To train from it or use a GPU offline, export with torch."
            )
        # This also checks that each encoder is the right one.
        choose_backend(contents, manifest, "cpu", "auto")
        write_archive(contents, target, include=[ENCODERS_FOLDER])


def _copy_model(source: Path, contents: Path) -> None:
    """Copies the model, and none of a run's checkpoints or logs."""
    with as_folder(source) as folder:
        shutil.copyfile(find_weights(Path(folder)), contents / WEIGHTS_NAMES[0])
        for name in (CONFIG_NAME, "meta.json", *_VOCABULARIES, ENCODERS_FOLDER, STUDENT_FOLDER):
            if (member := Path(folder, name)).is_dir():
                shutil.copytree(member, contents / name)
            elif member.exists():
                shutil.copyfile(member, contents / name)


def _add_converted_encoder(contents: Path, manifest: Manifest) -> None:
    stored = contents / ENCODER_SETTINGS_NAME
    if stored.is_file() and not (contents / CONVERTED_FOLDER).is_dir():
        (name,) = encoder_names(parse_config((contents / CONFIG_NAME).read_bytes()))
        converted = EncoderSettings.from_json(stored.read_bytes()).convert(name, manifest)
        shutil.copytree(converted, contents / CONVERTED_FOLDER)


def _add_encoders(contents: Path, manifest: Manifest) -> None:
    """Saves a copy of each encoder, and has the config name it without the trainer's folders."""
    config = parse_config((contents / CONFIG_NAME).read_bytes())
    copies = carried_encoders(contents)
    new_names: dict[str, str] = {}
    for section in config_objects(config["model"]):
        if not (name := section.get("model_name")):
            continue
        if section.get("type") not in _OUR_EMBEDDERS:
            raise AstralError(
                f"This model loads {name} through `{section.get('type')}`, "
                "which cannot read it from an archive. Only our transformer embedders can."
            )
        name = name_in_index(name, copies)
        if name not in copies:
            copies[name] = contents / ENCODERS_FOLDER / str(len(copies))
            users = [
                each for each in config_objects(config["model"]) if each.get("model_name") == name
            ]
            layers = [each.get("encoder_layers") or 0 for each in users]
            with leaving_no_trace():
                _save_encoder(name, manifest, max(layers) if all(layers) else None, copies[name])
        if name not in new_names:
            short = Encoder.of(name).name
            taken = short in new_names.values()
            new_names[name] = f"{short}-{copies[name].name}" if taken else short
        section["model_name"] = new_names[name]
    if new_names:
        write_index(contents, {new: copies[old] for old, new in new_names.items()})
        (contents / CONFIG_NAME).write_text(json.dumps(config))


def _save_encoder(name: str, manifest: Manifest, layers: int | None, folder: Path) -> None:
    import torch
    from safetensors.torch import save_file

    from astral_allennlp.encoders.pretrained import Pretrained

    # Whatever precision this machine prefers, the other may have only float32.
    encoder: Any = Pretrained.load(name, torch.float32, manifest.revision_of(name), layers)
    # The network's own `save_pretrained` draws a progress bar, even for one file.
    weights = encoder.network.state_dict()
    encoder.network.config.save_pretrained(folder)
    encoder.tokenizer.save_pretrained(folder)
    save_file(
        {name: weights[name].clone() for name in weights.keys() - encoder.absent},
        folder / "model.safetensors",
        metadata={"format": "pt"},
    )
