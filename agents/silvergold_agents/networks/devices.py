"""Finding the device that the user named."""

import torch

from silvergold_env.io import fields


def find_device(name: str | torch.device) -> torch.device:
    """`auto` is a CUDA device if there is one, and else the CPU."""
    typed = str(name).strip().lower()
    if typed == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    kind, colon, number = typed.partition(":")
    fields.choice(kind, "device", ["auto", *present])
    if fields.whole_number(number if colon else 0, "a device's number") >= present.get(kind, 0):
        raise ValueError(f"device is {typed}, but torch finds no such device here; use cpu or auto")
    return torch.device(typed)


def is_fast_in_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has instructions for it. Where it is emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older torch does not tell
    return device.type == "cpu" and any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
