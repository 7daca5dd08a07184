"""A seeded generator of synthetic Spanish: a dump, books and JSON Lines of any size.

The prose is a random walk over real Wikipedia paragraphs, which jumps to another occurrence of the
current word with JUMP_PROBABILITY. Most rare words are replaced with synthetic ones from a
heavy-tailed distribution, so the vocabulary grows with the text. An article is a real page with
its markup kept and its prose replaced.

A file depends only on its kind and index, so a smaller input is a prefix of a larger one.
"""

import bz2
import html
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from harness import CACHE_DIRECTORY

from tokenmill.utils.atomic import compute_sha256, create_atomic_file
from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.parallel import map_processes

#: Uncompressed size of a unit: one dump part, directory of books or JSON Lines file.
UNIT_BYTES = 10_000_000
BOOK_BYTES, RECORD_BYTES = 400_000, 950
#: The fraction of texts that start with an earlier one: half are copies, and half extend it.
REPEAT_FRACTION = 0.04
JUMP_PROBABILITY = 0.6
#: Synthetic word n has a frequency proportional to (n + this offset) ** -1.67, so the number of
#: distinct words grows as text_size ** 0.6 (Heaps' law).
SYNTHETIC_WORD_OFFSET = 300_000
#: Larger pages are excluded: one page of 250 kB would account for 25% of the dump.
MAX_PAGE_BYTES = 100_000

_WORD = re.compile(rb"[^ \n]+[ \n]+")
_PLAIN_WORD = re.compile(r"[^\W\d_]{5,} ")
_PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)
# The first alternative is markup, which stays. The second is prose, which is replaced.
_MARKUP_OR_PROSE = re.compile(
    r"""(?: \{\{[^|{}]* | \|[^|=\[\]{}\n]*=(?:"[^"\n]*")? | <[^<>]*> | &\#?\w+; | https?://[^\s|\]}<]+
          | ^=.* | ^\{\|.* | __\w+ | \[\[\w+:(?:[^|\]\n]*(?:\|\w+(?=\|))+)? )
      | ([^\W_][\w,.; ]+[^\W_])""",
    re.VERBOSE | re.MULTILINE,
)
_LINE = re.compile(rb"(.{1,70})(?: |$)", re.MULTILINE)
_ARTICLE = """  <page>
    <title>{0}</title>
    <ns>0</ns>
    <id>{1}</id>{2}
    <revision>
      <id>{1}</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{3}</text>
    </revision>
  </page>
"""
_BOOK = b"""The Project Gutenberg eBook of Libro %(number)d

Title: Libro %(number)d
Release date: January 1, 2026 [eBook #%(number)d]
Language: Spanish

*** START OF THE PROJECT GUTENBERG EBOOK LIBRO %(number)d ***

%(text)s

*** END OF THE PROJECT GUTENBERG EBOOK LIBRO %(number)d ***
"""


class ProseGenerator:
    def __init__(self, data: Path) -> None:
        records = (data / "text/eswiki-crawl__Tempus23.jsonl").read_bytes().splitlines()
        lines = (line for record in records for line in json.loads(record)["text"].split("\n"))
        stripped_lines = (
            re.sub(r"\[\d+\]\u200b?", "", line).strip() for line in lines if " que " in line
        )
        prose = [
            line
            for line in stripped_lines
            if line[-1] == "." and not re.search(r"[][{}<>|=&]", line)
        ]
        text = "".join(f"{line}\n\n" for line in dict.fromkeys(prose)).encode()

        word_ids: dict[bytes, int] = {}
        words = np.array([word_ids.setdefault(word, len(word_ids)) for word in _WORD.findall(text)])
        counts, sizes = np.bincount(words), np.array(list(map(len, word_ids)))
        is_rare = (counts <= 2) & [bool(_PLAIN_WORD.fullmatch(word.decode())) for word in word_ids]
        columns = (np.cumsum(sizes) - sizes, sizes, np.cumsum(counts) - counts, counts * ~is_rare)
        table = np.stack(columns, axis=1).astype(np.int32)
        by_word = np.argsort(words, kind="stable")
        following = (by_word + 1) % len(words)
        steps = np.stack([words[following], np.argsort(by_word)[following]], axis=1)
        ends = np.flatnonzero(np.array([word.endswith(b"\n") for word in word_ids])[words[by_word]])
        letters = np.frombuffer(b"".join(word_ids), np.uint8)
        self._model = letters, table, table[is_rare], steps.astype(np.int32), ends
        self.generate_text(0, 1)  # compiles

    def generate_text(self, seed: int, size: int) -> bytes:
        """Return whole words, at least `size` bytes. For one seed, a shorter text is a prefix."""
        output = np.empty(size + 4096, np.uint8)
        return output[: _generate_walk(*self._model, seed, size, output)].tobytes().rstrip()

    def iter_texts(self, first_seed: int, size: Callable[[Random], int]) -> Iterator[bytes]:
        """Yield texts indefinitely, some of which repeat an earlier one of any unit."""
        for seed in range(first_seed, first_seed + (1 << 16)):
            random = Random(seed)
            length = size(random)
            if random.random() >= REPEAT_FRACTION:
                yield self.generate_text(seed, length)
                continue
            unit, index = divmod(seed, 1 << 16)
            earlier = random.randrange(unit & ~0xFFF, unit + 1) << 16 | random.randint(0, index)
            copy = self.generate_text(earlier, size(Random(earlier)))
            yield (
                copy
                if random.random() < 0.5
                else copy + b"\n\n" + self.generate_text(seed, length // 2)
            )


@compile_kernel
def _generate_walk(letters, table, rare, steps, ends, seed, size, output):
    """Write whole words to `output` until it has at least `size` bytes; return the byte count.

    A row of `table` or `rare` is a word: its start and size in `letters`, and the start and size
    of its rows in `steps`, which is 0 for a rare word. A row of `steps` is an occurrence: the next
    word, and that word's row. `ends` has the rows that end a paragraph.
    """
    state = _mix_bits(np.uint64(seed))
    position, written = ends[np.uint32(state) % len(ends)], 0
    while written < size:
        word, position = steps[position, 0], steps[position, 1]
        start, length, first, count = table[word, 0], table[word, 1], table[word, 2], table[word, 3]
        state = _mix_bits(state)
        uniform = (np.int64(state >> np.uint64(32)) + 0.5) / 2**32
        random_bits = np.int64(np.uint32(state))
        if count and uniform < JUMP_PROBABILITY:
            position = first + (random_bits * count >> 32)
        elif not count and random_bits & 3:
            word_hash = np.int64(
                _mix_bits(np.uint64(SYNTHETIC_WORD_OFFSET * uniform**-1.5)) >> np.uint64(1)
            )
            head, tail = word_hash % len(rare), word_hash // len(rare) % len(rare)
            for byte in range(rare[head, 0], _find_middle(letters, rare[head, 0], rare[head, 1])):
                output[written] = letters[byte]
                written += 1
            start = _find_middle(letters, rare[tail, 0], rare[tail, 1])
            length = rare[tail, 0] + rare[tail, 1] - start
        for byte in range(length):
            output[np.uint64(written + byte)] = letters[np.uint64(start + byte)]
        written += length
    return written


@compile_subroutine
def _find_middle(letters, start, size):
    position = start + size // 2
    while letters[position] & 0xC0 == 0x80:
        position += 1
    return position


@compile_subroutine
def _mix_bits(state):
    state = (state + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(31)) * np.uint64(0xD1342543DE82EF95)
    return state ^ state >> np.uint64(29)


class UnitWriter:
    """Each method writes one unit to `output`."""

    def __init__(self, data: Path) -> None:
        self.prose = ProseGenerator(data)
        dump = bz2.decompress((data / "wiki/truth/es/dump.xml.bz2").read_bytes()).decode()
        self.header = dump[: dump.index("</siteinfo>")] + "</siteinfo>\n"
        pages = [p for p in _PAGE.findall(dump) if "<ns>0</ns>" in p and "<redirect" not in p]
        texts = (html.unescape(re.split("</?text[^>]*>", page)[1]) for page in pages)
        self.page_templates = [
            _create_page_template(text) for text in texts if len(text) < MAX_PAGE_BYTES
        ]

    def write_dump(self, unit: int, output: Path) -> None:
        """As in Spanish Wikipedia, there is a redirect for each article."""

        def iter_articles() -> Iterator[bytes]:
            for index in range(unit << 16, unit + 1 << 16, 2):
                random = Random(index)
                seed = index - 2 * (index % (1 << 16) > 0 and random.random() < REPEAT_FRACTION / 2)
                title = f"Artículo {index}"
                yield _ARTICLE.format(title, index + 1, "", self._generate_wikitext(seed)).encode()
                link, text = f'\n    <redirect title="{title}" />', f"#REDIRECCIÓN [[{title}]]"
                yield _ARTICLE.format(f"Alias {index}", index + 2, link, text).encode()

        header = b"" if unit else self.header.encode()
        output.write_bytes(bz2.compress(b"".join([header, *_take_unit(iter_articles())])))

    def write_books(self, unit: int, output: Path) -> None:
        output.mkdir()
        texts = self.prose.iter_texts((0x1000 + unit) << 16, partial(_draw_size, BOOK_BYTES))
        for index, text in enumerate(_take_unit(texts), 1000 * unit + 1):
            book = _BOOK % {b"number": index, b"text": b"\n".join(_wrap_lines(text))}
            (output / f"pg{index}.txt").write_bytes(book.replace(b"\n", b"\r\n"))

    def write_records(self, unit: int, output: Path) -> None:
        texts = self.prose.iter_texts((0x2000 + unit) << 16, partial(_draw_size, RECORD_BYTES))
        lines = (json.dumps({"text": text.decode()}, ensure_ascii=False) + "\n" for text in texts)
        output.write_bytes(b"".join(_take_unit(line.encode() for line in lines)))

    def _generate_wikitext(self, seed: int) -> str:
        markup, sizes = Random(-seed).choice(self.page_templates)
        words = self.prose.generate_text(seed, sum(sizes) + 8 * len(sizes) + 500).replace(
            b"\n\n", b" "
        )
        slots, position = [], 0
        for size in sizes:
            end = words.find(b" ", position + size)
            slots.append(words[position:end])
            position = end + 1
        return (markup % tuple(slots)).decode()


def _create_page_template(wikitext: str) -> tuple[bytes, list[int]]:
    """Return a page as XML with %b for its prose, and the minimum size of each slot."""
    sizes = []

    def replace_prose(match: re.Match[str]) -> str:
        if not match[1] or match[1].isdigit():
            return match[0]
        sizes.append(max(1, len(match[1].encode()) - 3))
        return "\0"

    markup = html.escape(_MARKUP_OR_PROSE.sub(replace_prose, wikitext), quote=False)
    return markup.replace("%", "%%").replace("\0", "%b").encode(), sizes


def _draw_size(mean: int, random: Random) -> int:
    return round(mean * random.lognormvariate(-0.32, 0.8)) + 1


def _wrap_lines(text: bytes) -> Iterator[bytes]:
    for paragraph in text.split(b"\n\n"):
        yield from _LINE.findall(paragraph)
        yield b""


def _take_unit(pieces: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    while size < UNIT_BYTES:
        yield (piece := next(pieces))
        size += len(piece)


def generate_spanish(
    data: Path, *, dump: int = 0, books: int = 0, records: int = 0
) -> dict[str, list[Path]]:
    """Return paths with about the given MB of each kind, generated once and cached."""
    directory = CACHE_DIRECTORY / f"spanish-{compute_sha256(Path(__file__))[:8]}"
    directory.mkdir(parents=True, exist_ok=True)
    requested = {"dump": (dump, ".part"), "books": (books, ""), "records": (records, ".jsonl")}
    paths = {
        kind: [directory / f"{kind}-{n}{suffix}" for n in range(-(-size * 10**6 // UNIT_BYTES))]
        for kind, (size, suffix) in requested.items()
    }
    missing = [(k, n, path) for k in paths for n, path in enumerate(paths[k]) if not path.exists()]
    if missing:
        list(map_processes(partial(_write_unit, UnitWriter(data)), missing, None))
    if parts := paths["dump"]:  # concatenated streams, as in a multistream dump
        paths["dump"] = [dump_path := directory / f"eswiki-{dump}.xml.bz2"]
        if not dump_path.exists():
            with create_atomic_file(dump_path) as temporary_path, temporary_path.open("wb") as file:
                file.writelines(map(Path.read_bytes, parts))
                file.write(bz2.compress(b"</mediawiki>\n"))
    return paths


def _write_unit(writer: UnitWriter, task: tuple[str, int, Path]) -> None:
    kind, unit, output = task
    temporary_path = output.with_name(f".{output.name}-{os.getpid()}")
    getattr(writer, f"write_{kind}")(unit, temporary_path)
    temporary_path.rename(output)
