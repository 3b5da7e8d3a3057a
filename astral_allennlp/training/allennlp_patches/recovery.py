"""Patches to how AllenNLP begins or recovers a run. The rest of recovery is in `trainer.py`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from astral_allennlp.archive.config import CONFIG_NAME
from astral_allennlp.compat.patching import around, patches
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import log
from astral_allennlp.training import run_folder

#: The shipped configs have these, and a run that began without them goes on so.
_NEWER_MODEL_KEYS = (
    ("pre_encoder", "initial_gain"),
    ("post_encoder", "initial_gain"),
    ("adversary", "every"),
)


@patches("allennlp.training")
def register_our_trainer(_: object) -> None:
    """A stock config that is trained without `--include-package` can then be recovered too."""
    import_module("astral_allennlp.training.trainer")


@patches("allennlp.commands.train")
def start_a_run_that_never_began(train: Any) -> None:
    """`--recover` refuses a run that was stopped before its config and vocabulary were written."""

    @around(train, "train_model")
    def train_model(
        original: Callable[..., Any],
        params: Any,
        serialization_dir: str,
        recover: bool = False,
        force: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        folder = Path(serialization_dir)
        written = run_folder.outputs(folder)
        is_ours = not written or run_folder.is_run(folder)
        if recover and not force and is_ours and not run_folder.has_begun(folder):
            log.warning("%s holds no checkpoint yet, so the run starts.", serialization_dir)
            run_folder.delete(written)
            recover = False
        return original(params, serialization_dir, recover, force, *args, **kwargs)


@patches("allennlp.training.util")
def check_the_run_folder(util: Any) -> None:
    """`--recover` with a setting that the run did not have ends in a `KeyError`.

    Also, a folder counts as empty if it holds only the files that `astral train` prepared.
    """

    @around(util, "create_serialization_dir")
    def create(
        original: Callable[..., None],
        params: Any,
        serialization_dir: str,
        recover: bool,
        force: bool,
    ) -> None:
        folder = Path(serialization_dir)
        if not (recover or force) and folder.is_dir() and not run_folder.outputs(folder):
            return
        if recover and not force and (stored := folder / CONFIG_NAME).is_file():
            began_with = util.Params.from_file(stored)
            _restore_input_dims(params.params, began_with.params)
            then = began_with.as_flat_dict()
            for slot, key in _NEWER_MODEL_KEYS:
                if f"model.{slot}.{key}" not in then:
                    (params.params.get("model", {}).get(slot) or {}).pop(key, None)
            if added := sorted(params.as_flat_dict().keys() - then.keys()):
                raise AstralError(
                    f"--recover needs the config that the run began with, and {stored} "
                    f"has no {added[0]}."
                )
        original(params, serialization_dir, recover, force)


def _restore_input_dims(now: Any, then: Any) -> None:
    """A stored config may have typed the widths that the shipped ones leave to be inferred."""
    if isinstance(now, dict) and isinstance(then, dict):
        if "input_dim" in then:
            now.setdefault("input_dim", then["input_dim"])
        for key, part in then.items():
            _restore_input_dims(now.get(key), part)


@patches("allennlp.common.params")
def write_the_config_atomically(module: Any) -> None:
    """`--recover` rewrites the run's config, and could never go on if a stop left it empty."""

    @around(module.Params, "to_file")
    def to_file(original: Any, self: Any, params_file: str, *args: Any, **kwargs: Any) -> None:
        with atomic_write(params_file) as temporary:
            original(self, temporary, *args, **kwargs)
