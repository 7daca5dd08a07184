"""Selection of a torch device by name."""

import torch

from tokenmill.settings import SettingError, format_invalid_choice


def select_device(name: str | int | torch.device) -> torch.device:
    """Return the device `name`, if it is available. `auto` is CUDA, else MPS, else the CPU."""
    backends = {"cuda": torch.cuda, "mps": torch.backends.mps, "cpu": torch.cpu}
    available_types = [key for key, backend in backends.items() if backend.is_available()]
    if name == "auto":
        return torch.device(available_types[0])
    try:
        device = torch.device("cuda", name) if isinstance(name, int) else torch.device(name)
    except RuntimeError:
        raise SettingError(
            "device", format_invalid_choice(name, ["auto", "cuda", "mps", "cpu"])
        ) from None
    if device.type not in available_types:
        raise SettingError(
            "device", f"{device} is not available; torch detects {', '.join(available_types)}"
        )
    if device.type == "cuda" and (device.index or 0) >= (device_count := torch.cuda.device_count()):
        raise SettingError(
            "device", f"{device} is not available; torch detects {device_count} CUDA devices"
        )
    return device
