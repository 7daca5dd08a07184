"""The dataset card: a README.md beside the shards, in the form that Hugging Face reads."""

import re
from collections.abc import Set
from pathlib import Path

from tokenmill.report.corpus import CorpusStats
from tokenmill.report.inputs import DatasetPaths, Provenance
from tokenmill.report.jinja_filters import create_environment
from tokenmill.report.privacy import find_masked_sources, mask_file_names
from tokenmill.utils.formatting import collapse_whitespace, escape_line

#: The Hub's licence identifiers. It has none for "public domain in one country".
HUB_LICENSE_IDS = {
    "CC BY-SA 4.0": "cc-by-sa-4.0",
    "CC BY 4.0": "cc-by-4.0",
    "CC BY 2.5": "cc-by-2.5",
    "GFDL": "gfdl",
    "": "unknown",
}
#: The Hub accepts an https URL, LICENSE or LICENSE.md as `license_link`.
LICENSE_FILE = "LICENSE.md"
LICENSE_HEADER = "# Licences\n\nEach document keeps the licence of its source.\n\n"
MAX_LICENSE_NAME_LENGTH = 60
SIZE_CATEGORIES = "n<1K 1K<n<10K 10K<n<100K 100K<n<1M 1M<n<10M 10M<n<100M 100M<n<1B 1B<n<10B"


def write_card(
    dataset: DatasetPaths,
    provenance: Provenance,
    card_path: Path,
    *,
    license_path: Path | None = None,
    worker_count: int | None = None,
) -> None:
    """Write the card to `card_path`, and the table that it links to `license_path`."""
    corpus = CorpusStats.load(dataset)
    row_count = sum(manifest.document_count for manifest in corpus.shards.values())
    splits = [
        split_name for split_name, manifest in corpus.shards.items() if manifest.document_count
    ]
    languages = provenance.settings["filter"]["languages"]
    metadata = {
        "language": sorted({re.split("[-_]", code.lower())[0] for code in languages}),
        **get_license_metadata({license_text for _, license_text in corpus.credits}),
        "task_categories": ["text-generation"],
        "size_categories": [SIZE_CATEGORIES.split()[max(0, len(str(row_count)) - 3)]],
        "tags": ["tokenmill", "pretokenized"],
        "configs": [
            {
                "config_name": "default",
                # `datasets` keys its cache on the directory's name and this config, not on the
                # files. Without the hashes it would return the first shards that it ever loaded.
                "description": "; ".join(
                    f"{split_name} sha256:{corpus.shards[split_name].fingerprint}"
                    for split_name in splits
                ),
                "data_files": [
                    {"split": split_name, "path": f"{split_name}/*.arrow"} for split_name in splits
                ],
            }
        ],
    }
    environment = create_environment()
    environment.filters |= {"text": _escape_markdown, "line": escape_line}
    template = environment.get_template("card.md")
    masked_sources = find_masked_sources(dataset.filtered, provenance)
    card = template.render(
        metadata=metadata,
        corpus=corpus,
        provenance=mask_file_names(provenance, masked_sources),
        masked_sources=sorted(masked_sources),
    )
    card_path.write_text(card, "utf-8")
    if license_path:
        table = environment.get_template("licenses.md").render(corpus=corpus, max_rows=None)
        license_path.write_text(LICENSE_HEADER + table, "utf-8")


def get_license_metadata(licenses: Set[str]) -> dict[str, str | list[str]]:
    """Return the card's `license`, plus a name and a link unless one Hub identifier suffices."""
    identifiers = sorted({HUB_LICENSE_IDS.get(text, "other") for text in licenses})
    if len(identifiers) <= 1 and "other" not in identifiers:
        return {"license": identifiers}
    # The Hub requires `license_name` to match [a-z0-9.-]+.
    slugs = {
        HUB_LICENSE_IDS.get(text) or "-".join(re.findall(r"[a-z0-9.]+", text.lower())) or "other"
        for text in licenses
    }
    name = "-and-".join(sorted(slugs))
    if len(name) > MAX_LICENSE_NAME_LENGTH or name == "other":
        name = "mixed" if len(licenses) > 1 else "custom"
    return {"license": identifiers, "license_name": name, "license_link": LICENSE_FILE}


def _escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped so that it cannot form a tag, link or table cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$]|:(?=//)", r"\\\g<0>", collapse_whitespace(text))
