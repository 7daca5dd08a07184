"""Pretrained tokenizers, from a file, from tiktoken or from the Hugging Face Hub."""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.config import select_inherited_config
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.references import get_chat_template_path, parse_path_reference
from tokenmill.tokenizer.specials import infer_roles
from tokenmill.tokenizer.tiktoken_format import TiktokenEncoder, from_tiktoken
from tokenmill.tokenizer.writer import validate_output_path, write_tokenizer
from tokenmill.utils.parallel import start_daemon_thread

#: A download that takes this long triggers a check that the server responds.
PING_AFTER_SECONDS = 2.0
PING_TIMEOUT_SECONDS = 3.0
DOWNLOAD_TIMEOUT_SECONDS = 120.0
TIKTOKEN_SERVER = "https://openaipublic.blob.core.windows.net"
_TIKTOKEN_NAMES = ENCODING_CONSTRUCTORS.keys() - {"gpt2"}  # "gpt2" is resolved on the Hub
_DOWNLOAD_FAILED = "it is not in the cache, and could not be downloaded"


class TokenizerUnavailableError(TokenmillError):
    """A named tokenizer cannot be loaded. `reason` is the same on every run."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def fetch_tokenizer(reference: str | Path, output_path: Path) -> None:
    """Write a tokenizer, given by file (`Path`) or name (`str`), and its companion files."""
    validate_output_path(output_path)
    if reference in _TIKTOKEN_NAMES:
        encoding = _load_tiktoken_encoding(str(reference))
        write_tokenizer(
            output_path, from_tiktoken(encoding), infer_roles(encoding["special_tokens"])
        )
    else:
        encoder = Encoder(
            reference
            if isinstance(reference, Path)
            else _resolve_hub_path(reference, with_template=True)
        )
        config = select_inherited_config(encoder)
        write_tokenizer(output_path, encoder.spec, config, encoder.training_record)


@contextmanager
def resolve_tokenizer_path(reference: str, *, with_template: bool = False) -> Iterator[Path]:
    """Yield the tokenizer path for a command-line `reference`, which is a path or else a name.

    `with_template` also downloads the chat template of a Hub model that has it in a separate file.
    """
    if not _is_tiktoken_name(reference):
        yield parse_path_reference(reference) or _resolve_hub_path(reference, with_template)
        return
    with TemporaryDirectory() as directory:
        fetch_tokenizer(reference, path := Path(directory, "tokenizer.json"))
        yield path


def load_encoder(reference: str) -> Encoder | TiktokenEncoder:
    """Resolve `reference` as `resolve_tokenizer_path` does, but skip tiktoken's conversion."""
    if _is_tiktoken_name(reference):
        return TiktokenEncoder(_load_tiktoken_encoding(reference))
    with resolve_tokenizer_path(reference) as path:
        return Encoder(path)


def _is_tiktoken_name(reference: str) -> bool:
    return reference in _TIKTOKEN_NAMES and not parse_path_reference(reference)


def _load_tiktoken_encoding(name: str) -> dict[str, Any]:
    def ping_server() -> object:
        import requests

        return requests.head(TIKTOKEN_SERVER, timeout=PING_TIMEOUT_SECONDS)

    try:
        return dict(_download_with_timeout(ENCODING_CONSTRUCTORS[name], ping_server))
    except (OSError, ValueError) as error:
        raise TokenizerUnavailableError(name, _DOWNLOAD_FAILED) from error


def _resolve_hub_path(name: str, with_template: bool) -> Path:
    """Return the path of the tokenizer.json in the Hub's cache. A cached file is never updated."""
    from huggingface_hub import errors, try_to_load_from_cache

    path = None
    with suppress(errors.HFValidationError):  # `_download_from_hub` reports an invalid name
        if isinstance(cached_path := try_to_load_from_cache(name, "tokenizer.json"), str):
            path = Path(cached_path)
    path = path or _download_from_hub(name)
    if with_template:
        _download_chat_template(name, path)
    return path


def _download_chat_template(name: str, tokenizer: Path) -> None:
    """Add the template to the cached snapshot of `tokenizer`, if the Hub responds and has one."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    file_name, revision = get_chat_template_path(tokenizer).name, tokenizer.parent.name
    if try_to_load_from_cache(name, file_name, revision=revision) is None:  # never requested
        download = partial(hf_hub_download, name, file_name, revision=revision)
        with suppress(Exception):  # most models have none, and a cached one must work offline
            _download_with_timeout(download, partial(_ping_hub, name))


def _ping_hub(name: str) -> object:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    return get_hf_file_metadata(hf_hub_url(name, "tokenizer.json"))


def _download_from_hub(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    def download_files() -> str:
        # Download the config first, so that every cached tokenizer has one.
        try:
            hf_hub_download(name, "tokenizer_config.json")
        except errors.EntryNotFoundError as error:
            if isinstance(error, errors.LocalEntryNotFoundError):
                raise
        return hf_hub_download(name, "tokenizer.json")

    try:
        return Path(_download_with_timeout(download_files, partial(_ping_hub, name)))
    except errors.GatedRepoError as error:
        raise TokenizerUnavailableError(
            name, "it is gated; accept its terms, and set HF_TOKEN"
        ) from error
    except errors.LocalEntryNotFoundError as error:
        raise TokenizerUnavailableError(name, _DOWNLOAD_FAILED) from error
    except (
        errors.RepositoryNotFoundError,
        errors.EntryNotFoundError,
        errors.HFValidationError,
    ) as error:
        reason = "neither tiktoken nor the Hugging Face Hub has a tokenizer of this name"
        raise TokenizerUnavailableError(name, reason) from error
    except Exception as error:  # the exception types depend on huggingface_hub's HTTP library
        raise TokenizerUnavailableError(name, _DOWNLOAD_FAILED) from error


def _download_with_timeout[Result](
    fetch: Callable[[], Result], ping: Callable[[], object]
) -> Result:
    """Return `fetch()`, with a long timeout only if the server responds to `ping`.

    The clients of tiktoken and the Hub would also wait for an unresponsive server.
    """
    download_future = start_daemon_thread(fetch)
    if not wait([download_future], PING_AFTER_SECONDS).done:
        ping_future = start_daemon_thread(ping)
        if wait([ping_future], PING_TIMEOUT_SECONDS).done and not ping_future.exception():
            return download_future.result(DOWNLOAD_TIMEOUT_SECONDS)
    return download_future.result(1)
