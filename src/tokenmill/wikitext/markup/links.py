"""Wikilinks, images and URLs. These are subroutines of the kernel in parser.py."""

from tokenmill.utils.jit import compile_subroutine
from tokenmill.wikitext.markup.elements import (
    CONTEXT,
    hide_parenthetical,
    hide_superscript,
)
from tokenmill.wikitext.markup.scanning import (
    ALPHANUMERIC,
    BAR,
    BLANK,
    BLOCK,
    COLON,
    COMMA,
    DASH,
    EQUAL,
    GAP,
    GREATER_THAN,
    HASH,
    IMAGE_OPTION,
    LEFT_BRACKET,
    LINE_END,
    NAVIGATION,
    NEWLINE,
    PREFIX,
    PROTOCOL,
    RIGHT_BRACKET,
    SLASH,
    SPACE,
    WHITESPACE,
    ZERO_WIDTH,
    ByteArray,
    Int64Array,
    find_stop_byte,
    get_byte,
    lookup_word,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)

# Link prefix codes. Category and interlanguage links are hidden, as is an unlabelled link to a
# sister project on its own line. PORTAL also covers the short prefixes of sister projects: such
# links are visible, unless their line starts with an icon.
FILE, HIDDEN_LINK, SISTER, POLICY, LANGUAGE, PORTAL = range(1, 7)
_MAX_NAVIGATION_BRACKETS = 8

_TARGET = ~make_byte_set([*b"\n<>[]{|}", ZERO_WIDTH, BLOCK])
_PREFIX = _TARGET & ~make_byte_set(b":")
_BRACKETS = pack_stop_bytes(b"[]")
_CAPTION = pack_stop_bytes(b"[]|")
_OPTION_END = pack_stop_bytes(b"[]|=")
URL_BYTES = ~make_byte_set([*b'[]<>"', *range(GAP), *range(GAP + 1, 33)])
LABEL_END = pack_stop_bytes(b"]\n")
_LINE_PREFIX = make_byte_set([*b"*#: ", ZERO_WIDTH])
_LINK_START = pack_stop_bytes(b"[\n")
_COLONS = make_byte_set(b": ")
_WORD_BYTES = ALPHANUMERIC | make_byte_set(range(128, 256))


@compile_subroutine
def open_link(
    text: bytes,
    index: int,
    word_table: Int64Array,
    stack: Int64Array,
    depth: int,
    output: ByteArray,
    write_index: int,
) -> tuple[int, int, int]:
    """Return the new read and write indices, and the end index of the link's label."""
    start = skip_bytes(text, index + 2, BLANK)
    prefix_end = skip_bytes(text, start, _PREFIX)
    target_end = skip_bytes(text, prefix_end, _TARGET)
    if text[target_end] == NEWLINE and get_byte(text, target_end + 1) == BAR:
        target_end += 1  # MediaWiki prints the brackets, but the author intended a link
    has_label = text[target_end] == BAR
    prefix = (
        lookup_word(word_table, text, start, prefix_end, PREFIX) if text[prefix_end] == COLON else 0
    )
    if prefix == FILE:
        end, is_figure = _skip_image(text, target_end, word_table)
        if text[index - 1] == NEWLINE and not is_figure:
            end = _find_button_end(text, end, word_table)
        is_figure = is_figure and not _is_mid_sentence(text, end, output, write_index)
        output[write_index] = stack[depth, CONTEXT] if is_figure else ZERO_WIDTH
        if not is_figure and _is_navigation(text, index, prefix_end + 1, end, word_table):
            output[write_index] = NAVIGATION
        return end, write_index + 1, 0

    end = _find_label_end(text, target_end) if has_label else target_end
    is_closed = get_byte(text, end) == RIGHT_BRACKET and get_byte(text, end + 1) == RIGHT_BRACKET
    if not is_closed or target_end == start or starts_url(text, start, word_table):
        output[write_index] = LEFT_BRACKET
        return index + 1, write_index + 1, 0
    if prefix == POLICY or text[start] in (HASH, COLON):
        hide_superscript(stack, depth)
    if prefix == POLICY:
        hide_parenthetical(stack, depth, write_index)
    is_alone = (
        text[index - 1] == NEWLINE and get_byte(text, skip_bytes(text, end + 2, BLANK)) == NEWLINE
    )
    if prefix == LANGUAGE:
        # Many codes are words too: [[Luz: la película]] in a sentence is a title.
        is_title = text[start] < 97 and text[prefix_end + 1] == SPACE and not is_alone
        prefix = 0 if is_title else HIDDEN_LINK
    if prefix == HIDDEN_LINK or (prefix == SISTER and is_alone and not has_label):
        while write_index > 1 and WHITESPACE[output[write_index - 1]]:
            write_index -= 1
        return end + 2, write_index, 0
    if output[write_index - 1] <= SPACE and (
        write_index < 2 or output[write_index - 1] == NEWLINE or output[write_index - 2] < 65
    ):
        output[write_index] = ZERO_WIDTH  # keeps the label's first character from starting a list
        write_index += 1
    if has_label and end > target_end + 1:
        return target_end + 1, write_index, end
    return start + 1 if text[start] == COLON else index + 2, write_index, end


@compile_subroutine
def _find_label_end(text: bytes, index: int) -> int:
    """Return the index of the next double bracket. In "[a]]]" the first "]" closes "[a"."""
    has_bracket = False
    while True:
        index = find_stop_byte(text, index, _BRACKETS)
        if index == len(text):
            return index
        if text[index + 1] == text[index]:
            return index + (
                has_bracket and text[index] == RIGHT_BRACKET == get_byte(text, index + 2)
            )
        has_bracket |= text[index] == LEFT_BRACKET
        index += 1


@compile_subroutine
def _skip_image(text: bytes, start: int, word_table: Int64Array) -> tuple[int, bool]:
    """Return the end index of an image link, and whether the image is a block.

    An unclosed link ends with its line. Captions contain links, but no nested links; stopping at
    that depth keeps the time linear.
    """
    index, nesting, single_bracket_depth, is_figure = start, 0, 0, False
    while nesting < 2:
        index = find_stop_byte(text, index, _CAPTION)
        if index == len(text):
            break
        byte = text[index]
        if byte == BAR:
            end = find_stop_byte(text, index + 1, _OPTION_END)
            if nesting == 0 and end < len(text):
                end += text[end] == EQUAL
                is_figure |= lookup_word(word_table, text, index + 1, end, IMAGE_OPTION) != 0
        elif text[index + 1] != byte or (
            single_bracket_depth > 0 and byte == RIGHT_BRACKET == get_byte(text, index + 2)
        ):
            single_bracket_depth += 1 if byte == LEFT_BRACKET else -1
        else:
            index += 1
            nesting += 1 if byte == LEFT_BRACKET else -1
            if nesting < 0:
                return index + 1, is_figure
        index += 1
    return find_stop_byte(text, start, LINE_END), is_figure


@compile_subroutine
def _find_button_end(text: bytes, index: int, word_table: Int64Array) -> int:
    """Skip an external link that is alone on its line with the icon that ends at `index`."""
    link_start = skip_bytes(text, index, BLANK)
    if get_byte(text, link_start) == LEFT_BRACKET and starts_url(text, link_start + 1, word_table):
        end = find_stop_byte(text, link_start, LABEL_END)
        if (
            get_byte(text, end) == RIGHT_BRACKET
            and get_byte(text, skip_bytes(text, end + 1, BLANK)) == NEWLINE
        ):
            return end + 1
    return index


@compile_subroutine
def _is_navigation(
    text: bytes, start: int, name_start: int, end: int, word_table: Int64Array
) -> bool:
    """Return whether the icon text[start:end] starts a navigation line.

    The icon must be first on its line, and either its file name at `name_start` is a sister
    project's logo, or the line links to a sister project or a portal.
    """
    while _LINE_PREFIX[text[start - 1]]:
        start -= 1
    if text[start - 1] not in (NEWLINE, GREATER_THAN):
        return False
    name_end = skip_bytes(text, name_start, ALPHANUMERIC)
    if (
        lookup_word(word_table, text, name_start, name_end, PREFIX) == SISTER
        and text[name_end] == DASH
    ):
        return True
    index = end
    for _ in range(_MAX_NAVIGATION_BRACKETS):
        index = find_stop_byte(text, index, _LINK_START)
        if get_byte(text, index) != LEFT_BRACKET:
            break
        first_index = skip_bytes(text, index + 1, _COLONS)
        index = skip_bytes(text, first_index, _PREFIX)
        if text[index] == COLON and lookup_word(word_table, text, first_index, index, PREFIX) in (
            SISTER,
            PORTAL,
        ):
            return True
    return False


@compile_subroutine
def _is_mid_sentence(text: bytes, index: int, output: ByteArray, write_index: int) -> bool:
    """Return whether `output` ends with a word or comma, and a-z follows at `index`."""
    previous_byte = (
        output[write_index - 2]
        if write_index > 1 and output[write_index - 1] == SPACE
        else output[write_index - 1]
    )
    next_byte = get_byte(text, index + (get_byte(text, index) == SPACE))
    return bool(_WORD_BYTES[previous_byte] or previous_byte == COMMA) and 97 <= next_byte <= 122


@compile_subroutine
def starts_url(text: bytes, index: int, word_table: Int64Array) -> bool:
    end = skip_bytes(text, index, ALPHANUMERIC)
    if end > index:
        if get_byte(text, end) != COLON:
            return False
        needs_slashes = lookup_word(word_table, text, index, end, PROTOCOL) - 1
        if needs_slashes <= 0:
            return needs_slashes == 0 and bool(URL_BYTES[get_byte(text, end + 1)])
        end += 1
    return get_byte(text, end) == SLASH and get_byte(text, end + 1) == SLASH
