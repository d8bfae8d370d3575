"""The device to train on, and its number format."""

import platform
from functools import cache
from pathlib import Path

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def autocast(device: torch.device, wanted: bool = True) -> torch.autocast:
    enabled = wanted and bfloat16_pays(device.type)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


@cache
def bfloat16_pays(device: str) -> bool:
    """Whether bfloat16 beats float32. On Intel processors without AMX it has half the speed."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    facts = Path("/proc/cpuinfo")
    intel = "GenuineIntel" in (facts.read_text() if facts.exists() else platform.processor())
    check = "_is_amx_tile_supported" if intel else "_is_avx512_bf16_supported"
    return bool(getattr(torch.cpu, check, bool)())
