"""Whole-command speed of `tokenmill extract wikipedia` against wikiextractor, on two cores.

    python benchmarks/wikipedia.py DATA [--dumps NAME...] [--megabytes 290] [--rounds 3]

plain      English, Italian and French articles, and almost no templates.
templates  Greek Wikivoyage with all its templates and modules. Every call that has arguments gets
           one more, numbered by page, so that no page repeats another's calls.
modules    English articles with English Wikipedia's citation, language and infobox modules, and
           Module:Convert. Each copy of the articles has other digits in its calls.
"""

import argparse
import bz2
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
from harness import CACHE_DIRECTORY, TOKENMILL_COMMAND, ensure_peer_python, time_commands

ENGLISH = [
    "gensim__enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
    "wp2txt__testdata_en.bz2",
    "extraction-framework__minidump-en.xml.bz2",
    "exquisite-corpus__wikipedia_en.xml.bz2",
]
OTHER_LANGUAGES = [
    "it/json-wikipedia__small-dump.xml.gz",
    "fr/exquisite-corpus__wikipedia_fr.xml.bz2",
]
LIBRARIES = [
    "CitationTool__templates-modules.jsonl",
    "bliki__Tom_Hanks.jsonl",
    "bliki__Foobar.jsonl",
]
PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)
INNERMOST_CALL = re.compile(r"(\{\{[^{}|#]+\|[^{}]*)\}\}")


def read_dump(path: Path) -> str:
    with pa.input_stream(path) as stream:  # decompresses by suffix
        return stream.read().decode(errors="ignore")


def write_plain_dump(data: Path, megabytes: int, output_path: Path) -> None:
    names = [*(f"en/{name}" for name in ENGLISH), *OTHER_LANGUAGES]
    texts = [read_dump(data / "wiki/dumps" / name) for name in names]
    write_dump(output_path, texts[0], cycle(PAGE.findall("".join(texts))), [], megabytes)


def write_template_dump(data: Path, megabytes: int, output_path: Path) -> None:
    dump = read_dump(data / "wiki/truth/el/dump.xml.bz2")
    pages = PAGE.findall(dump)
    articles = [page for page in pages if "<ns>0</ns>" in page]
    other_pages = [page for page in pages if "<ns>0</ns>" not in page]
    varied_pages = (
        INNERMOST_CALL.sub(rf"\1|page={page_number}}}}}", page)
        for page_number, page in enumerate(cycle(articles))
    )
    write_dump(output_path, dump, varied_pages, other_pages, megabytes)


def write_module_dump(data: Path, megabytes: int, output_path: Path) -> None:
    texts = [read_dump(data / "wiki/dumps/en" / name) for name in ENGLISH]
    articles = [page for text in texts for page in PAGE.findall(text) if "<ns>0</ns>" in page]
    library = {"Template:Convert": (10, "{{#invoke:Convert|convert}}")}
    for name in ["wikipedia-lua__modules.jsonl", *LIBRARIES]:
        for page in map(json.loads, (data / "wiki/lua" / name).read_bytes().splitlines()):
            if page["ns"] and (name in LIBRARIES or page["title"].startswith("Module:Convert")):
                library.setdefault(page["title"], (page["ns"], page["text"]))
    # Every infobox of these articles becomes the one infobox that the data has.
    infobox = re.compile(r"\{\{ *[Ii]nfobox[^|{}]*")

    def iter_varied_pages() -> Iterator[str]:
        for copy in count():
            digits = {49 + n: 49 + (n + copy) % 9 for n in range(9)}
            for page in articles:
                page = infobox.sub("{{Infobox person", page)
                yield re.sub(r"\|[^{}]*\}\}", lambda m, to=digits: vary_digits(m[0], to), page)

    other_pages = [
        f"<page>\n<title>{escape(title)}</title>\n<ns>{namespace}</ns>\n<id>0</id>\n<revision>\n"
        f'<id>1</id>\n<text xml:space="preserve">{escape(text)}</text>\n</revision>\n</page>'
        for title, (namespace, text) in library.items()
    ]
    write_dump(output_path, texts[0], iter_varied_pages(), other_pages, megabytes)


def vary_digits(arguments: str, digits: dict[int, int]) -> str:
    """Change the last digit of each number, which keeps years plausible."""
    return re.sub(r"(?<=[\d|=])\d(?![\w;=])", lambda digit: digit[0].translate(digits), arguments)


def write_dump(
    output_path: Path, dump: str, articles: Iterator[str], other_pages: list[str], megabytes: int
) -> None:
    """The templates come last, as they may in a real dump."""
    with bz2.open(output_path, "wb") as file:
        file.write(dump[: dump.index("<page>")].rstrip().encode() + b"\n")
        for page_number, page in enumerate(articles, 1):
            page = page.replace("</title>", f" {page_number}</title>", 1)
            file.write(re.sub(r"<id>\d+", f"<id>{page_number}", page, count=1).encode() + b"\n")
            if file.tell() > megabytes * 1e6:
                break
        file.write("\n".join([*other_pages, "</mediawiki>\n"]).encode())


DUMP_WRITERS: dict[str, Callable[[Path, int, Path], None]] = {
    "plain": write_plain_dump,
    "templates": write_template_dump,
    "modules": write_module_dump,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time extraction against wikiextractor.")
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--dumps", nargs="+", choices=list(DUMP_WRITERS), default=list(DUMP_WRITERS)
    )
    parser.add_argument("--megabytes", type=int, default=290)
    parser.add_argument("--rounds", type=int, default=3, help="0 only prepares the dumps")
    arguments = parser.parse_args()
    peer = [ensure_peer_python("wikiextractor==3.1.0"), "-m", "wikiextractor.WikiExtractor"]
    for name in arguments.dumps:
        dump = CACHE_DIRECTORY / f"wikipedia-{name}-{arguments.megabytes}.xml.bz2"
        if not dump.exists():
            DUMP_WRITERS[name](arguments.data, arguments.megabytes, dump.with_suffix(".new"))
            dump.with_suffix(".new").rename(dump)
        if arguments.rounds:
            with tempfile.TemporaryDirectory() as work_directory:
                output_path = Path(work_directory, "out")
                extract_command = [
                    *TOKENMILL_COMMAND,
                    "extract",
                    "wikipedia",
                    "-o",
                    output_path,
                    "--jobs",
                    "2",
                ]
                small = arguments.data / "wiki/truth/en2015/dump.xml.bz2"
                subprocess.run(
                    [*extract_command, small], check=True, capture_output=True
                )  # compiles
                print(f"\n{name}, {arguments.megabytes} MB of XML\n")
                commands = {
                    "tokenmill": [*extract_command, dump],
                    "wikiextractor 3.1": [*peer, "--processes", "2", "-o", output_path, dump],
                }
                time_commands(
                    commands,
                    arguments.rounds,
                    lambda output_path=output_path: shutil.rmtree(output_path, True),
                )


if __name__ == "__main__":
    main()
