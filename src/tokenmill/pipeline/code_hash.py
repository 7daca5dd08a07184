"""The source files and libraries that determine a module's output, found without importing it."""

import ast
import re
import sys
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from tokenmill.extension.loader import load_plugins
from tokenmill.pipeline.hash_cache import HashCache, hash_value
from tokenmill.utils.atomic import compute_sha256

PACKAGE = Path(__file__).parents[1]
#: Modules that affect only messages and process startup, so their code is not hashed.
EXCLUDED_MODULES = {
    "tokenmill.errors",
    *(f"tokenmill.utils.{name}" for name in ("progress", "progress_bars", "workers")),
}
#: Libraries whose version cannot change an output, given that the tests pass with it.
EXCLUDED_LIBRARIES = {
    *("filelock", "huggingface_hub", "indexed_bzip2", "llvmlite", "numba", "numpy", "psutil"),
    *("pydantic", "pydantic_core", "rich"),
    *("requests", "tenacity", "tqdm", "urllib3", "xxhash"),
}
_DISTRIBUTIONS = {"ruamel": "ruamel.yaml", "stdnum": "python-stdnum", "tiktoken_ext": "tiktoken"}

# ruff allows only absolute imports, and a regex is 30 times as fast as `ast.parse`.
_IMPORT = re.compile(r"^[ \t]*(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))", re.MULTILINE)
#: By function or class name, the index of the argument that is a message or a description.
_MESSAGE_INDEXES = {
    **dict.fromkeys(["Progress", "report_progress", "TokenmillError", "PluginError"], 0),
    **dict.fromkeys(["setting", "SettingError"], 1),
}


@cache
def hash_code(*modules: str) -> str:
    """Hash the source files of `modules`, and the versions of their libraries and of Unicode."""
    sources = find_sources(*modules)
    with HashCache(f"code.{modules[0]}", _hash_source) as hashes:
        files = {str(path.relative_to(PACKAGE)): hashes.hash_file(path) for path in sources}
    return hash_value([files, get_library_versions(sources), unicodedata.unidata_version])


def hash_plugin(path: Path) -> str:
    """Hash a plugin, its local imports and data files, and the versions of its libraries."""
    [plugin] = load_plugins([path])
    hashes = sorted([file.name, compute_sha256(file)] for file in plugin.local_files)
    return hash_value([hashes, get_library_versions(plugin.local_files)])


@cache
def find_sources(*modules: str) -> frozenset[Path]:
    """Return the files of `modules`, their transitive imports, and their packages' data files."""
    sources: set[Path] = set()
    names = list(modules)
    while names:
        if (path := _find_module(names.pop())) and path not in sources:
            sources.add(path)
            names += find_imports(path)
    directories = {path.parent for path in sources} - {PACKAGE}  # which has the project template
    return frozenset(sources.union(*map(_list_data_files, directories)))


def get_library_versions(sources: Iterable[Path]) -> dict[str, str]:
    """Return the version of each third-party library that one of `sources` imports."""
    modules = (path for path in sources if path.suffix == ".py")
    imported = {name.partition(".")[0] for path in modules for name in find_imports(path)} - {""}
    libraries = imported - EXCLUDED_LIBRARIES - sys.stdlib_module_names - {"tokenmill"}
    names = sorted(_DISTRIBUTIONS.get(library, library) for library in libraries)
    return {name: number for name in names if (number := _get_version(name))}


@cache
def find_imports(path: Path) -> list[str]:
    """Return the dotted names that `path` imports, which may be modules or their attributes."""
    names = []
    for module, package, members in _IMPORT.findall(path.read_text("utf-8", "replace")):
        names += [module or package, *(f"{package}.{name}" for name in re.findall(r"\w+", members))]
    return names


@cache
def _hash_source(path: Path) -> str:
    """Hash a data file, or the syntax tree of a module without its docstrings and messages."""
    if path.suffix != ".py":
        return compute_sha256(path)
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name), arguments) if name in _MESSAGE_INDEXES:
                del arguments[_MESSAGE_INDEXES[name] : _MESSAGE_INDEXES[name] + 1]
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node):
                del node.body[0]
    return hash_value(ast.dump(tree))


@cache
def _get_version(distribution: str) -> str | None:
    with suppress(PackageNotFoundError):  # an optional dependency, or a local module
        return version(distribution)
    return None


@cache
def _find_module(name: str) -> Path | None:
    if not name.startswith("tokenmill.") or name in EXCLUDED_MODULES:
        return None
    path = PACKAGE.joinpath(*name.split(".")[1:])
    return next(filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py"]), None)


@cache
def _list_data_files(directory: Path) -> list[Path]:
    files = []
    for path in directory.iterdir():
        if path.name.startswith((".", "__")) or path.name.endswith((".py", "~")):
            continue
        if path.is_file():
            files.append(path)
        elif not (path / "__init__.py").exists():
            files += _list_data_files(path)
    return files
