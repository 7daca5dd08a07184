"""Detection of the CPU, GPUs and compiler without importing torch, which takes seconds."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from tokenmill.settings import SettingError, format_invalid_choice


def validate_device_name(name: str) -> None:
    """Raise unless `name` is a valid value of a `device` setting, whether or not it is present."""
    if not re.fullmatch(r"auto|cuda(:\d+)?|mps|cpu", name):
        raise SettingError("device", format_invalid_choice(name, ["auto", "cuda", "mps", "cpu"]))


def list_accelerators() -> list[str]:
    """Return the model names of the GPUs that are visible to this process."""
    if platform.system() == "Darwin" and platform.machine() == "arm64":
        return [get_cpu_name()]
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return []
    return sorted(
        set(_read_command_output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader"))
    )


def get_cpu_name() -> str:
    if platform.system() == "Darwin":
        return " ".join(_read_command_output("sysctl", "-n", "machdep.cpu.brand_string"))
    match = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M)
    return match[1] if match else platform.machine()


def has_compiler() -> bool:
    """Return whether the C++ compiler that `torch.compile` requires is installed."""
    default_compiler = "clang++" if platform.system() == "Darwin" else "g++"
    return shutil.which(os.environ.get("CXX", default_compiler)) is not None


def _read_command_output(*command: str) -> list[str]:
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout.splitlines() if result.returncode == 0 else []
