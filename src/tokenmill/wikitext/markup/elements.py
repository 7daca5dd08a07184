"""HTML in wikitext: tags, attributes that hide an element, and character references.

These are subroutines of the kernel in parser.py. To hide an element, its content is written as
usual and the write index is reset at its closing tag. An unclosed element therefore removes no
text, and no input is scanned twice.
"""

from tokenmill.utils.jit import compile_subroutine
from tokenmill.wikitext.markup.scanning import (
    ALPHANUMERIC,
    AMPERSAND,
    APOSTROPHE,
    ASIDE,
    ATTRIBUTE,
    BLOCK,
    BREAK,
    CITATION,
    ELEMENT,
    ENTITY,
    EQUAL,
    FORMAT,
    GAP,
    GREATER_THAN,
    HASH,
    IN_DIVISION,
    IN_ITEM,
    IN_PARAGRAPH,
    LESS_THAN,
    QUOTE,
    SEMICOLON,
    SLASH,
    SPACE,
    STYLE,
    WHITESPACE,
    ZERO_WIDTH,
    ByteArray,
    Int64Array,
    find_stop_byte,
    get_byte,
    hash_word,
    lookup_word,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)

# An element's code in the word table is `number * ROLES + role`. Roles >= RULE are blocks.
PHRASE, SUPERSCRIPT, SUBSCRIPT, QUOTATION, DELETION, RUBY, ANNOTATION = range(1, 8)
LINE_BREAK, EMPTY, RULE, GROUP, DIVISION, PARAGRAPH, POEM, ITEM, TABLE = range(8, 17)
ROLES = 32
# Element flags, set from attributes. An IS_DELETED element is replaced with a gap marker.
IS_CITATION, FLOATS, HIDDEN, IS_ERROR, IS_DELETED, IS_PARENTHETICAL = (1 << bit for bit in range(6))
# The formats that inline.py converts, as flags. The lowest one that is set applies.
FORMAT_BITS = range(6, 15)
NUMERATOR, DENOMINATOR, RAISED, LOWERED, QUOTED = (1 << bit for bit in FORMAT_BITS[:5])
OWN_LINE, STACKED, OVERLINED, CAPITALS = (1 << bit for bit in FORMAT_BITS[5:])
TOP_BORDER, BOTTOM_BORDER = 1 << 15, 1 << 16
# The byte after FORMAT is FORMAT_END, or FORMAT_END plus the index of a format's bit.
FORMAT_END = 64
# The columns of the stack of open elements. Row 0 is the page.
ELEMENT_CODE, START, FLAGS, CONTEXT = range(4)
MAX_OPEN_ELEMENTS = 128

_REMOVED = HIDDEN | IS_ERROR | IS_DELETED
_FORMATS = 2 * CAPITALS - NUMERATOR
_LEFT_PARENTHESIS = ord("(")
_ANGLES = pack_stop_bytes(b"<>")
_NAME = ALPHANUMERIC | make_byte_set(b"-_:")
_WORD = ALPHANUMERIC | make_byte_set([*b"-_", *range(128, 256)])


@compile_subroutine
def write_tag(
    text: bytes,
    index: int,
    word_table: Int64Array,
    stack: Int64Array,
    depth: int,
    output: ByteArray,
    write_index: int,
) -> tuple[int, int, int]:
    """Parse the "<" at `index`. Return the new read index, depth and write index."""
    is_closing = get_byte(text, index + 1) == SLASH
    name_end = skip_bytes(text, index + 1 + is_closing, ALPHANUMERIC)
    next_byte = get_byte(text, name_end)
    element_code = 0
    if next_byte in (GREATER_THAN, SLASH) or WHITESPACE[next_byte]:
        element_code = lookup_word(word_table, text, index + 1 + is_closing, name_end, ELEMENT)
    end = find_stop_byte(text, name_end, _ANGLES) if element_code else index
    if get_byte(text, end) != GREATER_THAN:
        output[write_index] = LESS_THAN
        return index + 1, depth, write_index + 1

    role = element_code % ROLES
    if role == LINE_BREAK:
        output[write_index] = BREAK
        write_index += 1
    elif role in (EMPTY, RULE) or (text[end - 1] == SLASH and not is_closing):
        output[write_index] = stack[depth, CONTEXT] if role >= RULE else ZERO_WIDTH
        write_index += 1
    elif is_closing:
        depth, write_index = close_element(element_code, stack, depth, output, write_index)
    else:
        flags = _read_attributes(text, name_end, end, word_table)
        if get_byte(text, end + 1) == _LEFT_PARENTHESIS:
            flags |= IS_PARENTHETICAL
        depth, write_index = open_element(element_code, flags, stack, depth, output, write_index)
    return end + 1, depth, write_index


@compile_subroutine
def open_element(
    element_code: int,
    flags: int,
    stack: Int64Array,
    depth: int,
    output: ByteArray,
    write_index: int,
) -> tuple[int, int]:
    role, context = element_code % ROLES, stack[depth, CONTEXT]
    flags = _resolve_flags(role, flags)
    if role in (PARAGRAPH, POEM):
        context = IN_PARAGRAPH
    elif role == ITEM:
        context = IN_ITEM
    elif role == DIVISION and context == BLOCK:
        context = IN_DIVISION
    output[write_index] = (
        context if role >= RULE else CITATION if flags & IS_CITATION else ZERO_WIDTH
    )
    # Paragraphs and items need no closing tag.
    if role in (PARAGRAPH, ITEM) and stack[depth, ELEMENT_CODE] == element_code:
        depth -= 1
    if depth + 1 < MAX_OPEN_ELEMENTS and (
        role != PHRASE or flags & ~(IS_CITATION | FLOATS) or depth
    ):
        depth += 1
        stack[depth, ELEMENT_CODE], stack[depth, START] = element_code, write_index
        stack[depth, FLAGS], stack[depth, CONTEXT] = flags, context
        if flags & _FORMATS:
            bit = 0
            while not (flags & _FORMATS) >> bit & 1:
                bit += 1
            output[write_index + 1], output[write_index + 2] = FORMAT, FORMAT_END + bit
            write_index += 2
    return depth, write_index + 1


@compile_subroutine
def _resolve_flags(role: int, flags: int) -> int:
    """Add the flags that `role` implies, and clear those that do not apply to it."""
    if role in (TABLE, ANNOTATION) or (role == DIVISION and flags & FLOATS):
        flags |= HIDDEN
    if role >= RULE:
        return flags & (IS_CITATION | _REMOVED)
    if role == SUPERSCRIPT:
        flags |= RAISED
    elif role == SUBSCRIPT:
        flags |= LOWERED
    elif role == QUOTATION:
        flags |= QUOTED
    elif role == DELETION:
        flags |= IS_DELETED
    if flags & OWN_LINE and flags & (TOP_BORDER | BOTTOM_BORDER):
        flags |= DENOMINATOR if flags & TOP_BORDER else NUMERATOR
    elif flags & TOP_BORDER and not flags & BOTTOM_BORDER:
        flags |= OVERLINED
    return flags


@compile_subroutine
def close_element(
    element_code: int, stack: Int64Array, depth: int, output: ByteArray, write_index: int
) -> tuple[int, int]:
    """Close the innermost `element_code` element and its descendants.

    The search stops at a table and, for an inline element, at any block.
    """
    is_block = element_code % ROLES >= RULE
    level = depth
    while level and stack[level, ELEMENT_CODE] != element_code:
        role = stack[level, ELEMENT_CODE] % ROLES
        level = 0 if role == TABLE or (role >= RULE and not is_block) else level - 1
    while level and depth >= level:
        flags = stack[depth, FLAGS]
        if flags & _REMOVED:
            write_index = stack[depth, START]
            if not (is_block or flags & HIDDEN):
                output[write_index], output[write_index + 1] = (
                    GAP,
                    ASIDE if flags & IS_DELETED else ZERO_WIDTH,
                )
                write_index += 2
        elif flags & _FORMATS:
            output[write_index], output[write_index + 1] = FORMAT, FORMAT_END
            write_index += 2
        depth -= 1
    output[write_index] = stack[depth, CONTEXT] if is_block else ZERO_WIDTH
    return depth, write_index + 1


@compile_subroutine
def hide_superscript(stack: Int64Array, depth: int) -> None:
    """Delete the enclosing superscript; called for links to a policy, anchor, file or wiki."""
    for level in range(max(depth - 3, 1), depth + 1):
        if stack[level, FLAGS] & RAISED:
            stack[level, FLAGS] |= IS_DELETED


@compile_subroutine
def hide_parenthetical(stack: Int64Array, depth: int, write_index: int) -> None:
    """Delete an element that starts with "(" and a policy link: a notice like "(dead link)"."""
    if stack[depth, FLAGS] & IS_PARENTHETICAL and write_index - stack[depth, START] <= 3:
        stack[depth, FLAGS] |= IS_DELETED


@compile_subroutine
def _read_attributes(text: bytes, index: int, end: int, word_table: Int64Array) -> int:
    flags = 0
    while index < end:
        name_end = skip_bytes(text, index, _NAME)
        start = skip_bytes(text, name_end, WHITESPACE)
        if text[start] != EQUAL:
            index = max(start, index + 1)
            continue
        kind = lookup_word(word_table, text, index, name_end, ATTRIBUTE)
        start = skip_bytes(text, start + 1, WHITESPACE)
        quote = int(text[start]) if text[start] in (QUOTE, APOSTROPHE) else SPACE
        start += quote != SPACE
        index = start
        while index < end and text[index] != quote:
            index += 1
        if kind:
            flags |= _read_value(text, start, index, kind, word_table)
        index += 1
    return flags


@compile_subroutine
def _read_value(text: bytes, index: int, end: int, kind: int, word_table: Int64Array) -> int:
    """Return the flags of the words in text[index:end]; a style is looked up in word pairs."""
    flags, key_kind = 0, kind
    while index < end:
        word_end = skip_bytes(text, index, _WORD)
        if word_end > index:
            flags |= lookup_word(word_table, text, index, word_end, key_kind)
            if kind == STYLE:
                key_kind = hash_word(text, index, word_end, STYLE)
        index = word_end + 1
    return flags


@compile_subroutine
def write_reference(
    text: bytes, index: int, word_table: Int64Array, output: ByteArray, write_index: int
) -> tuple[int, int]:
    """Parse the "&" at `index`. Return the new read and write indices."""
    is_numeric = get_byte(text, index + 1) == HASH
    start = index + 1 + is_numeric
    end = skip_bytes(text, start, ALPHANUMERIC)
    code_points = 0
    if get_byte(text, end) == SEMICOLON:
        code_points = parse_code_point(text, start, end) if is_numeric else 0
        code_points = code_points or lookup_word(word_table, text, index + 1, end, ENTITY)
    if code_points == 0:
        output[write_index] = AMPERSAND
        return index + 1, write_index + 1
    if code_points < 128:  # so that it starts neither a list nor a table row
        output[write_index], code_points = ZERO_WIDTH, max(code_points, SPACE)
        write_index += 1
    while code_points:
        write_index = write_character(code_points & 0x1FFFFF, output, write_index)
        code_points >>= 21
    return end + 1, write_index


@compile_subroutine
def parse_code_point(text: bytes, start: int, end: int) -> int:
    """Return the code point in the decimal or hexadecimal text[start:end], or 0 if invalid."""
    base = 16 if text[start] | 32 == 120 else 10
    code_point = 0
    for index in range(start + (base == 16), end):
        digit = text[index] - 48 if text[index] <= 57 else (text[index] | 32) - 87
        code_point = code_point * base + digit
        if digit >= base or code_point > 0x10FFFF:
            return 0
    if code_point < SPACE:
        return code_point if code_point in (9, 10, 13) else 0
    return 0 if 0x7F <= code_point < 0xA0 or 0xD800 <= code_point < 0xE000 else code_point


@compile_subroutine
def write_character(code_point: int, output: ByteArray, write_index: int) -> int:
    """Write `code_point` as UTF-8 and return the new write index."""
    if code_point < 0x80:
        output[write_index] = code_point
        return write_index + 1
    continuation_count = 1 if code_point < 0x800 else 2 if code_point < 0x10000 else 3
    output[write_index] = (
        0xFF80 >> continuation_count | code_point >> 6 * continuation_count
    ) & 0xFF
    for offset in range(continuation_count):
        output[write_index + continuation_count - offset] = 0x80 | (code_point >> 6 * offset) & 0x3F
    return write_index + continuation_count + 1
