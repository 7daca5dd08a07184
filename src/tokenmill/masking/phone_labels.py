"""Words that mark the number after them as a telephone number, or as another kind of number."""

import re
from enum import IntEnum
from functools import lru_cache

import regex

from tokenmill.masking.detector import CONTEXT_CHARACTERS


class Label(IntEnum):
    """The evidence before a candidate, from weakest to strongest."""

    NONE = 0
    #: A word for calling or contact, within `CONTEXT_CHARACTERS`.
    VERB = 1
    #: A word for telephone, within `CONTEXT_CHARACTERS`.
    NOUN = 2
    #: A word for telephone, with only punctuation or a short qualifier and a colon after it.
    DIRECT = 3


_NOUN = re.compile(
    r"t[eé]l[eéè]?(?:f|ph)[oóò]n\w*|t[eé]l(?:[eé]?f|s|ph)?|t(?:e?lf?|f)n(?:[ou][as]?)?|tl?fs?|tlm|telemóvel|"
    r"(?:cell|tele)?phones?|f[oó]n[eo]s?|(?:tele)?fax\w?|m[oóò][bv]il\w?|mob|cel|celular(?:es)?|"
    r"cellulare|portable|handy|rufnummer|wh?ats?app?|wsp|viber|hotline|centralita|mugikorra|puh|"
    r"puhelin\w*|тел|телефон\w*|моб|факс|τηλ|τηλέφων\w*|κινητό|thoại|sđt|telp|telepon"
)
_UNSPACED_NOUN = re.compile(
    "電 ?話|电 ?话|手 ?[机機]|携帯|传 ?真|热线|"
    "전화|휴대폰|연락처|โทร(?:ศัพท์)?|تلفن|تماس|هاتف|جوال|موبایل|"
    r"טלפון|फ़?ोन|मोबाइल|[☎☏✆📞📱📲]|wa\.me/"
)
_VERB = re.compile(
    r"ll[aá]m(?!ad[oa]s?$)\w+|chama\w*|tru[cq]\w+|lig(?:ue|ar)|call(?:ing)?|dial|cell|ph|sms|"
    r"appel\w+|joindre|anruf\w*|rufen|erreich\w+|chiam\w+|[ck]ont[aá][ck]?t\w*|reserv\w+|marca|"
    r"marque|informaci\w+|info|cita|inscri\w+|(?:по)?звон\w+|(?:za)?vol[ae]\w+|ring|(?:za)?dzwo\w+"
)
_WORD = re.compile(r"[a-zà-ɏͰ-ӿḀ-ỿ]+")
_FILLER = re.compile(
    r"(?:[-\s.:=#*\"'(/º°_\ufe0f]|n[or]?\b|number|番号|号码|번호){0,8}|(?: [^\W\d]+){1,3}: *"
)

OTHER_LABEL = regex.compile(
    r"(?ir)(?:\b(?:isbn|issn|ean|upc|doi|sku|oclc|pmid|pmc|jstor|s2cid|\w*_id|id|ref|referencia|"
    r"reference|c[oó]d(?:igo|e)?|cif|nif|vat|exp|expediente|pedido|order|factura|invoice|patente?|"
    r"seri[ea]l?|lote|modelo?|art|artículo|registro|versi[oó]n|build|i[čc]o?|инн|огрн|гост|pp?|"
    r"págs?|ley|decreto)(?:-1[03])?(?:[-\s.:=#º°]|n[orº]?\b|number|número){0,5}|[#№] ?)"
)
#: A word for a person or a conversation, as in "cliente_612345678.pdf". After other words, as in
#: "IMG_612345678.jpg", the number is a serial number.
FILE_NAME_LABEL = regex.compile(
    r"(?ir)(?<!\p{L})(?:cliente?|customer|kunde|usuari[oa]?|paciente?|patient|alumn[oa]|soci[oa]|"
    r"[ck]onta[ck]t[oe]?|chat|llamada|call|sms|whatsapp|tel|tlf|tel[eé]fono|m[oó]vil|phone)s?_"
)


def find_label(text: str, start: int) -> Label:
    """Return the strongest label in the `CONTEXT_CHARACTERS` before `start`."""
    context = text[max(start - CONTEXT_CHARACTERS, 0) : start].lower()
    label = max(map(_classify_word, _WORD.findall(context)), default=Label.NONE)
    ends = [match.end() for match in _UNSPACED_NOUN.finditer(context)]
    if label is Label.NOUN:
        ends += (m.end() for m in _WORD.finditer(context) if _classify_word(m[0]) is Label.NOUN)
    if not ends:
        return label
    return Label.DIRECT if _FILLER.fullmatch(context, max(ends)) else Label.NOUN


@lru_cache(maxsize=1 << 14)
def _classify_word(word: str) -> Label:
    if _NOUN.fullmatch(word):
        return Label.NOUN
    return Label.VERB if _VERB.fullmatch(word) else Label.NONE
