"""Frozen tokenizers: copies in git, which the workflow imports instead of training them."""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.hash_cache import read_json
from tokenmill.pipeline.id_changes import PREVIOUS_TOKENIZERS
from tokenmill.pipeline.locks import acquire_run_lock
from tokenmill.pipeline.params import Frozen, Params, Trained, load_params
from tokenmill.pipeline.params_file import read_params_file
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.settings import DEFAULT_TOKENIZERS
from tokenmill.pipeline.stages import STAGES
from tokenmill.pipeline.yaml_editing import dump_yaml
from tokenmill.settings import format_invalid_choice
from tokenmill.tokenizer.references import get_tokenizer_path, list_tokenizer_files
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.atomic import compute_sha256, create_atomic_file, write_json

FROZEN_DIRECTORY = Path("frozen")
#: The tokenizer's settings at the time of freezing, in its frozen directory.
SETTINGS_FILE = "settings.json"


def freeze_tokenizer(name: str, *, use_previous: bool = False) -> Path:
    """Copy the project's tokenizer `name`, name the copy in params.yaml, and return its path."""
    tokenizers = load_params().tokenizers
    if name not in tokenizers:
        raise TokenmillError(f"the tokenizer {format_invalid_choice(name, tokenizers)}")
    spec = tokenizers[name]
    if isinstance(spec, Frozen):
        if use_previous:
            raise TokenmillError(f"{PARAMS}: tokenizers.{name}.frozen is set; set it to null first")
        print(f"note: the tokenizer {name!r} is already frozen; nothing changes", file=sys.stderr)
        return Path(spec.reference)
    if not isinstance(spec, Trained):
        raise TokenmillError(f"the tokenizer {name!r} is pretrained, so new text changes no id")
    source = (PREVIOUS_TOKENIZERS if use_previous else STAGES["train"].directory) / name
    path = FROZEN_DIRECTORY / name / "tokenizer.json"
    run_lock = acquire_run_lock()
    try:
        if not (source / path.name).exists():
            problem = "has no previous version" if use_previous else "is not trained yet"
            hint = "" if use_previous else "; run `tokenmill run train` first"
            raise TokenmillError(f"the tokenizer {name!r} {problem}{hint}")
        _copy_tokenizer(Vocabulary(source), path)
        write_json(path.with_name(SETTINGS_FILE), asdict(spec.settings))
        _set_frozen_key(name, path)
    finally:
        run_lock.release()
    return path


def warn_about_ignored_settings(params: Params) -> None:
    """Name the settings of each frozen tokenizer that have changed since it was frozen."""
    for name, spec in params.tokenizers.items():
        if isinstance(spec, Frozen) and (keys := _list_changed_keys(spec.reference, spec.settings)):
            print(
                f"warning: {PARAMS}: tokenizers.{name} is frozen, so the change of "
                f"{', '.join(keys)} has no effect; set `frozen: null` to train it again",
                file=sys.stderr,
            )


def _list_changed_keys(reference: str, settings: TrainSettings) -> list[str]:
    frozen_values = read_json(get_tokenizer_path(reference).with_name(SETTINGS_FILE))
    values = json.loads(json.dumps(asdict(settings)))
    return [key for key, value in values.items() if frozen_values.get(key, value) != value]


def _copy_tokenizer(vocabulary: Vocabulary, path: Path) -> None:
    if path.exists() and compute_sha256(path) != vocabulary.sha256:
        raise TokenmillError(f"{path}: holds another tokenizer; move or delete {path.parent} first")
    for file in reversed(list_tokenizer_files(vocabulary.path)):
        with create_atomic_file(path.with_name(file.name)) as temporary_path:
            shutil.copyfile(file, temporary_path)


def _set_frozen_key(name: str, path: Path) -> None:
    """Edit params.yaml in place if that gives the expected values, and else rewrite it."""
    values = read_params_file(PARAMS)
    values["tokenizers"] = values.get("tokenizers") or DEFAULT_TOKENIZERS
    entry = values["tokenizers"][name] | {"frozen": path.as_posix()}
    expected = values | {"tokenizers": values["tokenizers"] | {name: entry}}
    with create_atomic_file(PARAMS.resolve()) as temporary_path:
        temporary_path.write_bytes(_insert_frozen_key(PARAMS.read_bytes(), name, path))
        if read_params_file(temporary_path) != expected:
            document = YAML().load(PARAMS.read_bytes())
            document["tokenizers"] = expected["tokenizers"]
            temporary_path.write_text(dump_yaml(document), "utf-8")


def _insert_frozen_key(content: bytes, name: str, path: Path) -> bytes:
    """Add or replace one line of the tokenizer's entry, if that is a block mapping in UTF-8."""
    _, section = _find_item(YAML(typ="safe", pure=True).compose(content), "tokenizers")
    _, entry = _find_item(section, name)
    if not isinstance(entry, MappingNode) or entry.flow_style or b"\0" in content:
        return content
    lines, (old_key, _) = content.splitlines(keepends=True), _find_item(entry, "frozen")
    mark = (old_key or entry.value[0][0]).start_mark
    newline = "\r\n" if b"\r\n" in content else "\n"
    line = f"{' ' * mark.column}frozen: {path.as_posix()}{newline}"
    lines[mark.line : mark.line + bool(old_key)] = [line.encode()]
    return b"".join(lines)


def _find_item(mapping: Node | None, key: str) -> tuple[Node | None, Node | None]:
    items = mapping.value if isinstance(mapping, MappingNode) else ()
    return next((item for item in items if item[0].value == key), (None, None))
