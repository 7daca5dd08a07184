"""The accuracy of the language filter: the texts of which at least half is kept.

Usage: python benchmarks/languages.py DATA [--small]
"""

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from harness import create_parser, run_main

from tokenmill.corpus.filter.language.identifier import get_identifier
from tokenmill.corpus.filter.language.passages import find_foreign_passages
from tokenmill.corpus.filter.settings import FilterSettings


def read_pages(path: Path, site: str = "") -> list[str]:
    """Return the texts from `site`, except those that annotators put in another language."""
    records = map(json.loads, path.read_bytes().splitlines())
    return [r["text"] for r in records if r.get("lang_correct", True) and site in r["url"]]


def count_kept(texts: Sequence[str], language: str, reference: Sequence[str] = ()) -> int:
    settings, data = FilterSettings(), [text.encode() for text in texts]
    references = ((language, "\n".join(reference)),) if reference else ()
    identifier = get_identifier((language,), references, settings.min_foreign_share)
    assert identifier
    return len(texts) - sum(
        2 * sum(end - start for start, end, _ in passages) > len(data[index])
        for index, passages in find_foreign_passages(data, identifier, settings)
    )


def main(arguments: Namespace, _: Path) -> None:
    web = arguments.data / "web"
    labelled = {path.stem[:3]: read_pages(path) for path in sorted(web.glob("labelled/*.jsonl"))}
    samples = {path.stem[:3]: read_pages(path) for path in sorted(web.glob("samples/*.jsonl"))}
    declarations = [path.read_text() for path in sorted(web.glob("udhr/*.txt"))]
    sentences = [
        line
        for path in sorted(arguments.data.glob("text/es_gsd-ud-*.txt"))
        for line in path.read_text().splitlines()
        if len(line.encode()) >= 40
    ]
    guarani = read_pages(web / "samples/gug_Latn.jsonl", "gn.wikipedia.org")
    spanish_sets = {"declarations": declarations, "UD sentences": sentences}
    spanish_sets |= {f"{name} pages": labelled[name] for name in ("spa", "ast", "glg", "cat")}
    neighbors = {f"{name} pages": labelled[name] for name in ("spa", "glg", "cat")}
    asturian_sets = {"ast pages": labelled["ast"], "UD sentences": sentences, **neighbors}
    # Each entry has a language, its reference, and test sets that share no page with the reference.
    experiments = [
        ("es", [], spanish_sets),
        ("ast", [], asturian_sets),
        ("ast", [page for page in samples["ast"] if page not in labelled["ast"]], asturian_sets),
        ("oc", samples["oci"][::2], {"oci pages": samples["oci"][1::2], **neighbors}),
        (
            "gn",
            guarani[::2],
            {"gug pages": guarani[1::2], "quy pages": samples["quy"], **neighbors},
        ),
        *(
            (name, [], {f"{name} pages": pages})
            for name, pages in labelled.items()
            if name not in ("spa", "ast")
        ),
    ]
    for language, reference, test_sets in experiments[: 1 if arguments.small else None]:
        counts = (
            f"{count_kept(texts, language, reference)} of {len(texts)} {name}"
            for name, texts in test_sets.items()
        )
        print(f"{language}{' with a reference' * bool(reference)} keeps {', '.join(counts)}")


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
