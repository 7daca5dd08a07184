"""Importing a plugin file, and finding the local files that it imports."""

import ast
import importlib
import sys
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path


def import_file(path: Path) -> dict[str, Path]:
    """Execute the module at the absolute `path`. Return the new local modules' files by name.

    The file's directory goes last on `sys.path`, so its siblings are importable and shadow nothing.
    """
    sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    previous_names = set(sys.modules)
    # Cached bytecode is validated by size and whole seconds, so it can miss a quick edit.
    previous_setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        _execute_module(path)
    finally:
        sys.dont_write_bytecode = previous_setting
    modules = {name: sys.modules[name] for name in sys.modules.keys() - previous_names}
    files = {
        name: getattr(module, "__dict__", {}).get("__file__") for name, module in modules.items()
    }
    return {name: Path(file) for name, file in files.items() if file and _is_local(Path(file))}


def _execute_module(path: Path) -> None:
    """Use the file's own module name if that resolves to it, so that it is executed only once."""
    spec = find_spec(path.stem) if path.stem.isidentifier() else None
    if spec and spec.origin == str(path):
        importlib.import_module(path.stem)
        return
    spec = spec_from_file_location(f"tokenmill_plugin_{path.as_posix().encode().hex()}", path)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)


def _is_local(file: Path) -> bool:
    """Return whether `file` is outside the standard library, installed packages and tokenmill."""
    roots = (Path(ast.__file__).parent, Path(__file__).parents[1])
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return file.is_absolute() and not is_installed and not any(map(file.is_relative_to, roots))


def find_imported_files(path: Path) -> set[Path]:
    """Return `path` and the files below its directory that it imports, directly or not.

    Static analysis also finds imports inside functions, and modules that were already loaded.
    """
    files, pending = {path}, [path]
    while pending:
        for module_path in _list_module_paths(pending.pop(), path.parent):
            for file in (module_path.with_suffix(".py"), module_path / "__init__.py"):
                if file not in files and file.is_file():
                    files.add(file)
                    pending.append(file)
    return files


def _list_module_paths(file: Path, root: Path) -> Iterator[Path]:
    """Yield, without suffix, the path of each module and parent package that `file` may import."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # reported if the module is ever imported
        return
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, parent = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for alias in node.names:
            module_path = file.parents[level - 1] if level else root
            for name in filter(None, f"{parent}.{alias.name}".split(".")):
                yield (module_path := module_path / name)
