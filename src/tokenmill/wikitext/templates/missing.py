"""Choose the gap marker that replaces a missing or failed call.

A missing template has no HTML, so the evidence is its name and the wikitext before it. Most names
match no pattern here and get a plain GAP, which holes.py classifies by position in its sentence.
"""

import re
from functools import lru_cache

from tokenmill.wikitext.language import list_language_codes
from tokenmill.wikitext.markup.parser import flatten_markup
from tokenmill.wikitext.markup.scanning import ASIDE, BLOCK, GAP, SPACE, VALUE, Int64Array

ASIDE_GAP, VALUE_GAP = bytes([GAP, ASIDE]), bytes([GAP, VALUE])
#: Longer module output is a box, not inline text.
MAX_INLINE_BYTES = 1000

_ASIDE_NAMES = re.compile(
    r"""
    # Citations and notes
      (?:cite|cita|citar|ref|note|nota|notas)[ -].+ | citation.* | (?:sfn|efn|harv(?!txt)|refn).*
    | r | rp | ref | note | nota | notetag | , | nbp | refl | fn | fnz | 注 | 註 | enlink | переход
    | lien[ ]web | ouvrage | literatur | internetquelle
    | isbn | issn | oclc | doi | dnb | bnf | pmid | jstor | webarchive | wayback
    | subscription.* | registration.*
    # Maintenance tags
    | .*(?:needed|inline|verification|requerid[ao]|nécessaire|souhaitée).*
    | .*(?:источник|出典|來源|来源).*
    | cn | fact | cr | demostrar | sin[ ]?referencias | añadir[ ]referencias? | actualizar | aclarar
    | clarify | dubious | vague | update.* | (?:better|unreliable)[ ]source.* | .+\?
    | who | whom | by[ ]whom | according[ ]to[ ]whom | when | where | which | why | how
    | quién | cuál | cuándo | dónde | refnec | carece[ ]de[ ]fontes | senza[ ]fonte | нет[ ]аи
    | quand | qui | quoi | où | combien | lequel | lesquels
    | quem | quando | sem[ ]fontes? | cal[ ]citació
    | уточнить | прояснить | когда | кто | где | какой | какие | сколько | нет[ ]в[ ]источнике
    | (?:いつ|誰|どこ|どれ|なぜ)2? | 要(?:検証|説明|曖昧さ回避|ページ番号)
    | 谁 | 何[时時] | 需要解[释釋]
    | dead[ ]?link | enlace[ ]roto | lien[ ]brisé | toter[ ]link | ligação[ ]inativa
    | collegamento[ ]interrotto | недоступная[ ]ссылка | リンク切れ | 失效[链連][接結]
    | sic | cbignore
    # Pronunciation and etymology
    | (?:ipa|ipac|afi|api|мфа)(?:[-\d].*)? | respell | pron(?:unc|onc).* | audio.* | listen
    | etimología
    # Boxes, icons, anchors and the language labels of links
    | (?:infobox|ficha|navbox|flagicon).* | bandera | bandeira | drapeau | флаг
    | anchor | ancla | ancre | anker | якорь
    | clear | - | .+[ ]icon | in[ ]lang | en[ ]idioma | zh-(?:han[st]|cn|tw|hk) | pdf
    """,
    re.VERBOSE,
)
_VALUE_NAMES = re.compile(
    r"""
      convert | cvt | convertir | unidad | unité | val | s?frac | fracción | fraction
    | e | sup | sub | chem2? | math | mvar | music | 's
    | lang | nihongo | ill | tsl | le | link-\w+ | 仮リンク
    """,
    re.VERBOSE,
)
# The asides that can also be an object in a sentence: "the vowel {{IPA|a}}", "see {{harvnb|Gil}}".
# French {{citation}} is a quotation.
_OBJECT_NAMES = re.compile(r"(?:ipa|ipac|afi|api|мфа)(?:[-\d].*)?|harv(?:nb|sp)|citation(?: bloc)?")
_LAST_WORD = re.compile(r"(?<![\w'’\]-])([^\W\d]+) \Z|: ?\Z")
# An elided article or preposition in French, Italian or Catalan: l', qu', dell'.
_ELISION = re.compile(r"(?<![\w'’‘])(?:[dl]|\w*qu|(?:a|da|de|ne|su)ll)['’]\Z", re.IGNORECASE)
_APOSTROPHES = b"'", "’".encode()
_CONTEXT_BYTES = 48
_INVISIBLE = bytes([*range(BLOCK), *range(ASIDE, SPACE + 1)])
# An empty value that a module concatenated with words: a double, leading or trailing space.
_EMPTY_VALUE = re.compile(rb"^(?= [\w\x80-\xff])|(?<=[\w\x80-\xff:] )(?= [\w\x80-\xff]|[.,]|\Z)")


@lru_cache(1 << 12)
def choose_gap(template_name: str) -> bytes:
    """Return the gap marker for a missing or failed call of `template_name`."""
    name = template_name.lower()
    if _VALUE_NAMES.fullmatch(name):
        return VALUE_GAP
    is_language_label = len(name) == 2 and name in list_language_codes()
    return ASIDE_GAP if is_language_label or _ASIDE_NAMES.fullmatch(name) else bytes([GAP])


def choose_gap_in_context(template_name: str, preceding_text: bytes) -> bytes:
    """Return the gap marker for a call of `template_name` that follows `preceding_text`."""
    gap = choose_gap(template_name)
    if preceding_text.endswith(_APOSTROPHES) and gap != ASIDE_GAP:
        return VALUE_GAP if _ELISION.search(_decode_tail(preceding_text)) else gap
    if gap == ASIDE_GAP and _OBJECT_NAMES.fullmatch(template_name.lower()):
        word = _LAST_WORD.search(_decode_tail(preceding_text))
        if word and not word[0][0].isupper():  # after a name, it is an aside
            return bytes([GAP])
    return gap


def _decode_tail(text: bytes) -> str:
    return text[-_CONTEXT_BYTES:].decode(errors="ignore")


def remove_value_gaps(text: bytes) -> bytes:
    """Return `text` as a conditional sees it: a missing Wikidata value is the empty string."""
    return text.replace(VALUE_GAP, b"").strip()


def mark_missing_values(text: bytes, word_table: Int64Array) -> bytes:
    """Insert VALUE_GAP where the output of a module that queried Wikidata lacks a value."""
    if len(text) > MAX_INLINE_BYTES:
        return text
    if not text or not flatten_markup(text, word_table).translate(None, _INVISIBLE):
        return VALUE_GAP + text
    return _EMPTY_VALUE.sub(VALUE_GAP, text)
