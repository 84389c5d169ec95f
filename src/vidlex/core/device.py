"""Where tensors live, and in what precision they are multiplied."""

import ctypes
import platform

import numpy as np
import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def put(values: np.ndarray | torch.Tensor, device: torch.device) -> torch.Tensor:
    """Send values from the host, without waiting for the work that the device has queued."""
    return torch.as_tensor(values).to(device, non_blocking=True)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        native = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def has_onednn(device: torch.device) -> bool:
    """Whether oneDNN's x86 kernels can be called directly."""
    built = torch.backends.mkldnn.is_available()
    return device.type == "cpu" and built and torch.backends.cpu.get_cpu_capability()[:3] == "AVX"


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    enabled = enabled and fast_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. It otherwise unmaps them, and each step faults them in."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(most_mappings, 0)
        libc.mallopt(trim_threshold, 1 << 29)
