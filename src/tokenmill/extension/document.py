"""The document type of the plugin interface, which is independent of the stored schema."""

from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any


@dataclass(frozen=True, slots=True)
class Document:
    """A document as a source yields it and as a filter receives it.

    Paragraphs in `text` are separated by a blank line. `id`, `source` and `origin` are assigned
    by tokenmill: a filter may read them, and a source leaves them unset.
    """

    text: str
    _: KW_ONLY
    title: str | None = None
    author: str | None = None
    language: str | None = None
    url: str | None = None
    license: str | None = None
    #: Any other fields of the record. Values must be serialisable as JSON.
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    id: str = ""
    source: str = ""
    origin: str = ""


FIELD_NAMES = tuple(spec.name for spec in fields(Document))
