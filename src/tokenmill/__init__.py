"""From raw dumps and books to a clean corpus, a tokenizer and token shards."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenmill.dataset.causal_lm import CausalLMDataset
    from tokenmill.dataset.loader import make_loader
    from tokenmill.dataset.windows import TokenWindows
    from tokenmill.embedding.layer import InputLayer
    from tokenmill.errors import TokenmillError

__version__ = "0.1.0"
__all__ = ["CausalLMDataset", "InputLayer", "TokenWindows", "TokenmillError", "make_loader"]

_MODULES_BY_EXPORT = {
    "CausalLMDataset": "dataset.causal_lm",
    "InputLayer": "embedding.layer",
    "TokenWindows": "dataset.windows",
    "TokenmillError": "errors",
    "make_loader": "dataset.loader",
}


def __getattr__(name: str) -> object:
    """Import the export `name` on first use, since importing torch takes seconds."""
    if name not in _MODULES_BY_EXPORT:
        raise AttributeError(f"module 'tokenmill' has no attribute {name!r}")
    return getattr(import_module(f"tokenmill.{_MODULES_BY_EXPORT[name]}"), name)
