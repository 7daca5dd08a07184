"""The Aozora Bunko notation, which Japanese books use for ruby and typesetting annotations.

港《みなと》                    a base text and its reading
古い｜灯台守《とうだいもり》    the bar marks the start of the base text
［＃改ページ］                  an annotation
いろ／＼                        the repeat mark 〳〵, or with ″ its voiced form
※［＃「…」、第3水準1-85-54］   a character outside Shift JIS, with its JIS X 0213 position
"""

import re
import sys

from tokenmill.sources.gutenberg.spans import NOTE, Passage, Span, remove_spans

#: The maximum distance of the legend from the start of the book, and of the colophon from its end.
EDGE_BYTES = 6000

_NOTATION_SYMBOL = r"(?:《(?:\.\.\.|…)?》|［＃(?:\.\.\.|…)?］|｜|〔(?:\.\.\.|…)?〕|／＼)"
_DEFINITION = rf"{_NOTATION_SYMBOL}(?:：|:| [a-z])"
_HEADING = "【テキスト中に現れる記号について】|Notes on the signs in the text"
_LEGEND = re.compile(
    rf"""^-{{10,}}[ ]*\n(?=(?:(?!-{{10}}).*\n){{0,8}}?(?-x:{_HEADING}|{_DEFINITION}))
        (?:(?!-{{10}}).*\n){{1,60}}-{{10,}}[ ]*$
      | ^(?-x:{_HEADING}|{_DEFINITION}).*(?:\n(?:（例）|Eg\.|E\.g\.).*)*""".encode(),
    re.MULTILINE | re.VERBOSE,
)
_COLOPHON = re.compile("\n\n底本：".encode())
_ANNOTATION = r"［＃(?:[^［］]|［[^［］]{0,200}］){0,400}］"
_ANNOTATION_LINE = re.compile(rf"^[ \u3000]*(?:{_ANNOTATION})+ *\n", re.MULTILINE)
_INLINE_ANNOTATION = re.compile(rf"(※?){_ANNOTATION}")
_CHARACTER_CODE = re.compile(r"U\+([0-9A-F]{4,6})|(?<![\d-])([12])-(\d\d?)-(\d\d?)(?![\d-])")
_MARKED_RUBY = re.compile(r"｜([^｜《》]{1,60})《[^《》]{1,100}》")
# Chinese puts titles in the same brackets, and Japanese also uses them as quotation marks.
_KANA_RUBY = re.compile(r"(?<=[^\W\u3041-\u30f4]|※)《[\u3041-\u30ff／＼″\s]{1,100}》")
_ANY_RUBY = re.compile(r"(?<=\S)《[^《》]{1,100}》")


def remove_aozora_notation(data: bytes, removed: list[Passage]) -> bytes:
    """Return the base text of `data`, and append its legend and colophon to `removed`."""
    # Hiragana starts with these bytes. The one-byte search is much faster on other scripts.
    if b"\xe3" not in data or not (b"\xe3\x81" in data or b"\xe3\x82" in data):
        return data
    legends = list(_LEGEND.finditer(data, 0, EDGE_BYTES))
    declares_ruby = any("《".encode() in legend[0] for legend in legends)
    spans = [Span(*legend.span(), NOTE) for legend in legends]
    if colophon := _COLOPHON.search(data, max(0, len(data) - EDGE_BYTES)):
        spans.append(Span(colophon.start(), len(data), NOTE))
    text = remove_spans(data, spans, removed).decode(errors="surrogateescape")
    text = _INLINE_ANNOTATION.sub(_replace_annotation, _ANNOTATION_LINE.sub("", text))
    text = (_ANY_RUBY if declares_ruby else _KANA_RUBY).sub("", _MARKED_RUBY.sub(r"\1", text))
    text = text.replace("／″＼", "〴〵").replace("／＼", "〳〵")
    return text.encode(errors="surrogateescape")


def _replace_annotation(annotation: re.Match[str]) -> str:
    """Return the character that the annotation's code identifies, or else its placeholder."""
    placeholder = annotation[1]
    if not placeholder or not (code := _CHARACTER_CODE.search(annotation[0])):
        return placeholder
    if code[1]:
        code_point = int(code[1], 16)
        is_valid = code_point <= sys.maxunicode and chr(code_point).isprintable()
        return chr(code_point) if is_valid else placeholder
    plane, row, cell = map(int, code.groups()[1:])
    try:
        return (b"\x8f" * (plane - 1) + bytes([0xA0 + row, 0xA0 + cell])).decode("euc_jis_2004")
    except ValueError:
        return placeholder
