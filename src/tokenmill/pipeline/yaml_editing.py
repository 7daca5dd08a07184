"""Editing a YAML file's values in a ruamel.yaml round trip that keeps its comments."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.resolver import VersionedResolver


class _Representer(RoundTripRepresenter):
    """Writes `null` for None, and quotes strings such as `no` that YAML 1.1 parsers misread."""

    def represent_null(self, _: None) -> ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:null", "null")

    def represent_string(self, text: str) -> ScalarNode:
        string_tag = "tag:yaml.org,2002:str"
        tag = VersionedResolver(version=(1, 1)).resolve(ScalarNode, text, (True, False))
        return self.represent_scalar(string_tag, text, style=None if tag == string_tag else '"')


_Representer.add_representer(type(None), _Representer.represent_null)
_Representer.add_representer(str, _Representer.represent_string)


def load_yaml(text: str) -> CommentedMap:
    """Parse `text`, which has no block scalars, so that a key's comments are deleted with it.

    ruamel.yaml attaches a full-line comment to the preceding value, where it would be lost with
    the wrong key. Such comments are therefore attached to the following key instead.
    """
    content_lines: list[str] = []
    comments: dict[int, list[str]] = {}
    for line in text.split("\n"):
        if line.strip()[:1] in ("", "#"):
            comments.setdefault(len(content_lines), []).append(line.strip()[1:].removeprefix(" "))
        else:
            content_lines.append(line)

    def attach_comments(mapping: CommentedMap) -> None:
        for key, value in mapping.items():
            line_index, column = mapping.lc.key(key)
            if lines := comments.pop(line_index, None):
                comment = "\n".join(lines) + "\n"
                mapping.yaml_set_comment_before_after_key(key, before=comment, indent=column)
            if isinstance(value, CommentedMap):
                attach_comments(value)

    document: CommentedMap = _create_yaml().load("\n".join(content_lines) + "\n")
    attach_comments(document)
    return document


def dump_yaml(document: CommentedMap) -> str:
    stream = io.StringIO()
    _create_yaml().dump(document, stream)
    return stream.getvalue()


def merge_changes(document: CommentedMap, changes: Mapping[str, Any]) -> None:
    """Apply `changes` in place: mappings merge, None deletes a mapping, other values replace."""
    for key, value in changes.items():
        is_mapping = isinstance(document.get(key), CommentedMap)
        if is_mapping and isinstance(value, Mapping):
            merge_changes(document[key], value)
        elif is_mapping and value is None:
            del document[key]
        else:
            document[key] = value
            _update_inline_comment(document, changes, key)


def _update_inline_comment(document: CommentedMap, changes: Mapping[str, Any], key: str) -> None:
    """Prefer the comment in `changes`, and put it two spaces after the new value."""
    for mapping in (changes, document):
        if isinstance(mapping, CommentedMap) and (
            token := mapping.ca.items.get(key, [None] * 4)[2]
        ):
            document.yaml_add_eol_comment(token.value.strip(), key, column=0)
            document.ca.items[key][2].value = f" {token.value.strip()}\n"
            return


def _create_yaml() -> YAML:
    yaml = YAML()
    yaml.Representer, yaml.preserve_quotes, yaml.width = _Representer, True, 1 << 16
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
