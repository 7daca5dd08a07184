"""Settings of the proxy models, and their defaults for each type of device."""

from dataclasses import dataclass, fields, replace
from typing import Annotated

from tokenmill.settings import Range, SettingError, Settings, setting
from tokenmill.utils.hardware import validate_device_name

#: The width of an attention head, of which the model's width is a multiple.
HEAD_WIDTH = 64


@dataclass(frozen=True, kw_only=True)
class ProxySettings(Settings):
    device: str = setting("auto", "auto (CUDA, then MPS, then CPU), cuda, cuda:N, mps or cpu.")
    seeds: Annotated[int, Range(1, 100)] = setting(
        3, "Models per tokenizer, each with its own seed; one model gives no spread."
    )
    train_mb: Annotated[float | None, Range(0.001, 1e6)] = setting(
        None, "Megabytes of training text; if unset, 100 on CUDA and otherwise 1."
    )
    evaluate_mb: Annotated[float | None, Range(0.001, 1e6)] = setting(
        None,
        "Megabytes to score of the validation split and of each file; if unset, 5 on CUDA and "
        "otherwise 0.2.",
    )
    context_bytes: Annotated[int | None, Range(16, 65_536)] = setting(
        None, "Mean bytes of text per window; if unset, 1024 on CUDA and otherwise 256."
    )
    layers: Annotated[int | None, Range(1, 64)] = setting(
        None, "Transformer blocks; if unset, 6 on CUDA and otherwise 2."
    )
    width: Annotated[int | None, Range(HEAD_WIDTH, 8192)] = setting(
        None, "Width of the model, a multiple of 64; if unset, 384 on CUDA and otherwise 64."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_device_name(self.device)
        if self.width and self.width % HEAD_WIDTH:
            raise SettingError("width", f"{self.width} is not a multiple of {HEAD_WIDTH}")


@dataclass(frozen=True)
class Budget:
    """The sizes of `ProxySettings`, with none unset."""

    train_mb: float
    evaluate_mb: float
    context_bytes: int
    layers: int
    width: int


CUDA_BUDGET = Budget(train_mb=100, evaluate_mb=5, context_bytes=1024, layers=6, width=384)
CPU_BUDGET = Budget(train_mb=1, evaluate_mb=0.2, context_bytes=256, layers=2, width=64)


def resolve_budget(settings: ProxySettings, device_type: str) -> Budget:
    """Return the default budget of `device_type`, overridden by the sizes that are set."""
    sizes = {field.name: getattr(settings, field.name) for field in fields(Budget)}
    default_budget = CUDA_BUDGET if device_type == "cuda" else CPU_BUDGET
    return replace(default_budget, **{name: size for name, size in sizes.items() if size})
