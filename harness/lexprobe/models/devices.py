"""Choosing a device, and sizing batches for it."""

import torch

from lexprobe.errors import LexprobeError
from lexprobe.models.reference import SIZE, gigaflops

# Activations of this many tokens stay in a processor's cache, and fill its matrix units.
_CPU_TOKENS = 2048
_ACCELERATOR_TOKENS = 65536
_BYTES_PER_TOKEN = 256 * 1024


def pick_device(name: str | None) -> torch.device:
    found = torch.accelerator.current_accelerator(check_available=True)
    if name is None:
        return found or torch.device("cpu")
    choices = ["cpu", *([found.type] if found else [])]
    kind, _, index = name.partition(":")
    if kind not in choices or (
        index and not (index.isdigit() and int(index) < torch.accelerator.device_count())
    ):
        raise LexprobeError(f"this machine has no device {name!r}. Choose from: {', '.join(choices)}.")
    return torch.device(name)


def own_device(name: str | None, rank: int) -> str | None:
    """Unless one is named by its number, a machine's workers take its GPUs in turn."""
    device = pick_device(name)
    if device.type == "cuda" and device.index is None:
        return f"cuda:{rank % torch.cuda.device_count()}"
    return name


def accelerator_name(device: torch.device) -> str | None:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return None if device.type == "cpu" else device.type.upper()


def tokens_per_batch(device: torch.device) -> int:
    if device.type == "cuda":
        free = torch.cuda.mem_get_info(device)[0]
    elif device.type == "mps":
        free = torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()
    else:
        return _CPU_TOKENS
    return max(1, min(_ACCELERATOR_TOKENS, free // 2 // _BYTES_PER_TOKEN))


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def accelerator_gigaflops(device: torch.device) -> float:
    size = 4 * SIZE
    matrix = torch.ones(size, size, device=device)
    return gigaflops(lambda: (matrix @ matrix)[0, 0].item(), size)
