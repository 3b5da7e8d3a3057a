"""Patches for what torch and transformers have changed since AllenNLP was archived."""

import pkgutil
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from astral_allennlp.compat.patching import around, patches

#: Everything that we register with AllenNLP is in these.
_COMPONENT_PACKAGES = ["astral_allennlp.plugin", "astral_allennlp.training"]


@patches("allennlp.common.plugins")
def import_only_the_tagging_models(plugins: Any) -> None:
    """The rest of allennlp-models needs `rouge` and downloads NLTK data as it is imported."""
    plugins.DEFAULT_PLUGINS = tuple(
        "allennlp_models.tagging" if name == "allennlp_models" else name
        for name in plugins.DEFAULT_PLUGINS
    )


@patches("allennlp.common.util")
def import_only_a_packages_own_modules(util: Any) -> None:
    """Its walk imports each subpackage by its bare name, and so runs a user's own `data.py`."""
    util.pkgutil = SimpleNamespace(walk_packages=pkgutil.iter_modules)


@patches("allennlp.common.util")
def include_only_our_components(util: Any) -> None:
    """`--include-package` imports every module, and some of ours need an extra to be installed."""

    @around(util, "import_module_and_submodules")
    def include(original: Callable[..., None], package_name: str, exclude: Any = None) -> None:
        for name in _COMPONENT_PACKAGES if package_name == "astral_allennlp" else [package_name]:
            original(name, exclude)


@patches("allennlp.training.gradient_descent_trainer")
@patches("allennlp.nn.parallel.ddp_accelerator")
def use_todays_autocast(module: Any) -> None:
    """`torch.cuda.amp` is deprecated, and says so on every run."""
    import torch

    module.amp = SimpleNamespace(
        autocast=lambda enabled: torch.autocast("cuda", enabled=enabled),
        GradScaler=partial(torch.amp.GradScaler, "cuda"),
    )


@patches("allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers")
def drop_verbose(schedulers: Any) -> None:
    """torch's `ReduceLROnPlateau` no longer takes `verbose`."""
    from torch.optim.lr_scheduler import ReduceLROnPlateau

    scheduler = schedulers.ReduceOnPlateauLearningRateScheduler

    @around(scheduler, "__init__")
    def build(_: Any, self: Any, optimizer: Any, verbose: bool = False, **options: Any) -> None:
        super(scheduler, self).__init__(ReduceLROnPlateau(optimizer, **options))


@patches("allennlp.training.learning_rate_schedulers.cosine")
def keep_numpy_out_of_checkpoints(cosine: Any) -> None:
    """`torch.load` now refuses numpy scalars, so `--recover` could not read these rates back."""

    @around(cosine.CosineWithRestarts, "get_values")
    def get_values(original: Callable[..., Any], self: Any) -> list[float]:
        return [float(rate) for rate in original(self)]


@patches("allennlp.common.cached_transformers")
def load_transformers_in_float32(cached: Any) -> None:
    """A bfloat16 checkpoint now loads as bfloat16, which the layers above it cannot take."""

    @around(cached, "get")
    def get(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return original(*args, **{"dtype": "float32", **kwargs})


@patches("allennlp.common.cached_transformers")
def restore_tokenizer_methods(cached: Any) -> None:
    """Tokenizers now refuse `add_special_tokens` when built, and have lost two methods."""

    @around(cached, "get_tokenizer")
    def get_tokenizer(original: Callable[..., Any], model_name: str, **kwargs: Any) -> Any:
        kwargs.pop("add_special_tokens", None)
        tokenizer = original(model_name, **kwargs)
        tokenizer.encode_plus = tokenizer.__call__
        tokenizer.build_inputs_with_special_tokens = partial(_with_special_tokens, tokenizer)
        return tokenizer


def _with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
    example = tokenizer("a", return_special_tokens_mask=True)
    frame, special = example["input_ids"], example["special_tokens_mask"]
    return frame[: special.index(0)] + ids + frame[len(frame) - special[::-1].index(0) :]
