"""Terminal output with rich. Strings are plain text: rich never parses them as markup.

Callers escape the control characters in users' text with `escape_line`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, cycle, islice, zip_longest

import click
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from tokenmill.tokenizer.byte_alphabet import format_token
from tokenmill.utils.formatting import escape_line, escape_unprintable

Line = str | Text
Lines = Iterator[Line]

MIN_WIDTH, MAX_WIDTH = 40, 110
LABEL_WIDTH, MIN_COLUMN_WIDTH = 10, 30
TOKEN_STYLES = [f"black on bright_{hue}" for hue in ("cyan", "yellow", "green", "magenta", "white")]

dim = partial(Text.styled, style="dim")
#: For layout only. It is wide enough that no table is shrunk.
_LAYOUT_CONSOLE = Console(width=1 << 30, height=1)


def print_lines(lines: Iterable[Line]) -> None:
    """Print `lines` without wrapping, and without styles unless stdout is a terminal."""
    console = Console(soft_wrap=True)
    for line in lines:
        if console.color_system:
            console.print(Text.assemble(line))
        else:
            click.echo(str(line))  # several times faster, for `--all` in a pipe


def escape_token(token: bytes) -> str:
    """Make the spaces, control characters and partial UTF-8 sequences of `token` visible."""
    return escape_unprintable(format_token(token)).replace(" ", "␣")


def format_table(
    headers: Sequence[str], rows: Iterable[Sequence[Line]], alignment: str = "<>"
) -> Lines:
    """Yield a table. `alignment` has `<` or `>` for each column; its last character repeats."""
    rows = [list(map(dim, headers)), *rows] if headers else list(rows)
    column_alignments = alignment.ljust(max(map(len, rows), default=0), alignment[-1])
    columns = (Column(justify="left" if symbol == "<" else "right") for symbol in column_alignments)
    table = Table.grid(*columns, padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text.assemble, row))
    for segments in _LAYOUT_CONSOLE.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        yield line


@dataclass(frozen=True)
class Formatter:
    """Lays out lines of `width` cells. It truncates lists, texts and lines unless `show_all`."""

    width: int
    show_all: bool = False

    @classmethod
    def from_terminal(cls, show_all: bool) -> Formatter:
        return cls(min(max(Console().width, MIN_WIDTH), MAX_WIDTH), show_all)

    @property
    def body(self) -> Formatter:
        """The formatter for the content of a section."""
        return replace(self, width=self.width - LABEL_WIDTH)

    def format_section(self, label: str, lines: Iterable[Line]) -> Lines:
        """Yield a blank line and `lines`, indented next to `label`; nothing if there are none."""
        heading = Text.styled(escape_line(label), "bold cyan")
        for index, line in enumerate(lines):
            if index == 0:
                yield ""
                if heading.cell_len < LABEL_WIDTH:
                    yield Text.assemble(heading, " " * (LABEL_WIDTH - heading.cell_len), line)
                    continue
                yield heading
            yield Text.assemble(" " * LABEL_WIDTH, line)

    def take_items[Item](self, items: Iterable[Item], max_count: int) -> list[Item]:
        return list(items if self.show_all else islice(items, max_count))

    def truncate_line(self, *parts: Line) -> Text:
        line = Text.assemble(*parts)
        if not self.show_all:
            line.truncate(self.width, overflow="ellipsis")
        return line

    def format_list(
        self, items: Sequence[str], separator: str = ", ", max_lines: int = 2, suffix: str = ""
    ) -> Iterator[str]:
        """Yield the `items` that fit in `max_lines`, then `suffix` or the count of the others."""
        cells = [[item + separator] for item in items]
        rows = self.take_items(_pack_rows(cells, self.width), max_lines)
        if sum(map(len, rows)) < len(items):
            reserved_width = len(suffix or f"and {len(items):,} more")
            rows = self.take_items(_pack_rows(cells, self.width - reserved_width), max_lines)
        omitted_count = len(items) - sum(map(len, rows))
        for row in rows:
            line = "".join(cell for (cell,) in row)
            if row is rows[-1]:
                ending = suffix or f"and {omitted_count:,} more"
                line = line + ending if omitted_count else line.removesuffix(separator)
            yield self.truncate_line(line.rstrip()).plain

    def format_quote(self, text: str, max_lines: int = 6) -> Lines:
        """Yield the start of `text`, wrapped; with `show_all`, all its lines unwrapped."""
        lines: Iterator[str] = map(escape_line, text.split("\n"))
        if not self.show_all:
            starts = (line[: max_lines * self.width] for line in text.split("\n") if line.strip())
            wrapped = (
                Text(escape_line(start)).wrap(_LAYOUT_CONSOLE, self.width - 2) for start in starts
            )
            lines = (line.plain.rstrip() for line in chain.from_iterable(wrapped))
        yield from (Text.assemble(dim("│ "), line) for line in self.take_items(lines, max_lines))
        if next(lines, None) is not None:
            yield dim("│ …")

    def format_columns(self, *quotes: tuple[Line, str]) -> Lines:
        """Yield each (title, text) pair, side by side if the width allows."""
        column = Formatter(self.width // len(quotes) - 1)
        if self.show_all or column.width < MIN_COLUMN_WIDTH:
            for title, text in quotes:
                yield from (self.truncate_line(title), *self.format_quote(text, 4))
        else:
            cells = (
                [column.truncate_line(title), *column.format_quote(text)] for title, text in quotes
            )
            yield from format_table([], zip_longest(*cells, fillvalue=""), "<")

    def format_tokens(self, tokens: Iterable[tuple[bytes, int]], max_rows: int = 3) -> Lines:
        """Yield rows of tokens, each with its id in the line below."""
        cells = ((f"{escape_token(token)} ", f"{token_id} ") for token, token_id in tokens)
        rows, styles = _pack_rows(cells, self.width), cycle(TOKEN_STYLES)
        for row in self.take_items(rows, max_rows):
            token_line, id_line = Text(), ""
            for token, token_id in row:
                token_line.append(token[:-1], next(styles))
                token_line.append(" " * max(len(token_id) - cell_len(token) + 1, 1))
                id_line += token_id.ljust(cell_len(token))
            token_line.rstrip()
            yield from (self.truncate_line(token_line), dim(id_line.rstrip()))
        if next(rows, None):
            yield dim("…")


def _pack_rows(cells: Iterable[Sequence[str]], width: int) -> Iterator[list[Sequence[str]]]:
    """Group `cells`, each a sequence of lines, into rows of at most `width`, or of one cell."""
    row: list[Sequence[str]] = []
    row_width = 0
    for cell in cells:
        cell_width = max(map(cell_len, cell))
        if row and row_width + cell_width > width:
            yield row
            row, row_width = [], 0
        row.append(cell)
        row_width += cell_width
    if row:
        yield row
