"""The state of a training loop in one file, which is replaced atomically."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import torch

from tokenmill.utils.atomic import create_atomic_file


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


def save_checkpoint(path: Path, components: Mapping[str, Stateful], completed_steps: int) -> None:
    states = {name: component.state_dict() for name, component in components.items()}
    with create_atomic_file(path) as temporary_path, temporary_path.open("wb") as file:
        torch.save({"completed_steps": completed_steps, **states}, file)


def load_checkpoint(path: Path, components: Mapping[str, Stateful]) -> int:
    """Restore `components`, and return the number of completed steps; 0 if there is no file."""
    if not path.exists():
        return 0
    checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    for name, component in components.items():
        component.load_state_dict(checkpoint[name])
    return int(checkpoint["completed_steps"])
