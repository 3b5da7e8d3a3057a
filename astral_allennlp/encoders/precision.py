"""Which floating-point type to compute in, on each kind of hardware."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from astral_allennlp.errors import AstralError


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 where the hardware has it. Elsewhere that is slower than float32."""
    if precision not in ("auto", "bfloat16", "float32"):
        raise AstralError(f"precision must be auto, bfloat16 or float32, not {precision!r}")
    if precision != "auto":
        return getattr(torch, precision)
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and cpu_has("avx512_bf16", "amx_bf16")


def has_accelerator() -> bool:
    return torch.cuda.is_available() or torch.backends.mps.is_available()


def cpu_has(*any_of: str) -> bool:
    return any(map(torch.cpu.get_capabilities().get, any_of))


@contextmanager
def flushing_subnormals() -> Iterator[None]:
    """Counts a float that is too small to be normal as 0, in this thread and those that it starts.

    An LSTM's gates saturate as it learns, and then give many such floats. They are too small to
    move a weight, but an Intel CPU takes a slow path for each one.
    """
    before = sys.float_info.min / 2 == 0  # torch has no way to ask
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)
