"""Patterns of production notes. notes.py and unlabelled_notes.py define where each applies."""

import re


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a verbose `pattern` for `Paragraph.text`, which is one line with single spaces."""
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


# LABEL, BOILERPLATE_PREFIX and ETEXT_MENTION run on bytes in both RE2 and `re`, so they use only
# the syntax common to both.
_POSSESSIVE = "(?:'|’|`|´)?s?"

#: The label of a production note, such as "Transcriber's note".
LABEL = (
    r"(?:e-?text\s+)?(?:transcri[bp]t?[eo]r|scanner|digitizer|proofreader|preparer|e-?text\s+editor)"
    rf"{_POSSESSIVE}{_POSSESSIVE}\s+(?:notes?|comments?|amendments|corrections|changes)\b"
    r"|transcription\s+notes?\b"
    r"|notes?\s+(?:from|by|of)\s+(?:the\s+)?(?:e-?text\s+)?(?:transcriber|digitizer)"
    r"|(?:(?:los\s+)?errores|faltas|ya|typographical\s+errors)\s+corr[a-z]+\s+(?:por\s+el|by\s+the)"
    r"\s+(?:e-?text\s+)?transcri(?:ptor|ber)"
    r"|notes?\s+(?:on|to)\s+th(?:e|is)\s+e-?(?:text|book)"
    r"|not(?:as?|es?)\s+(?:(?:del?|d[aeou]|por|sobre|sur|al?|para)\s+)?(?:(?:el|la|esta|a)\s+)?"
    r"(?:trans?cri(?:p?tora?|pteur|bidor|p?ci(?:o|ó|Ó)n|ption|ção|ÇÃO)|trascri(?:ttore|zione)"
    r"|(?:edic|vers)i(?:o|ó|Ó)n\s+(?:digital|(?:e|é)lectr\S+))"
    r"|anmerkung(?:en)?\s+zur\s+transkription|opmerkingen\s+van\s+de\s+bewerker"
    r"|oikolukijan\s+huomautu\S+"
)

#: Marks a paragraph as boilerplate if it matches at its start.
BOILERPLATE_PREFIX = (
    r"(?:end|ende|fin|einde|beginning)\s[^\n]{0,30}proje[ck]t\s+gutenberg"
    r"|(?:this\s+(?:is\s+(?:a|the)\s+)?)?(?:copyrighted\s+)?"
    rf"project\s+gutenberg{_POSSESSIVE}\s+(?:of\s+australia\s+)?e-?book\s+of\s"
    r"|this\s+electronic\s+version\s+of\s+the\s+complete\s+works"
    r"|this\s+e-?book\s+was\s+(?:prepared|produced|scanned)\s+(?:by|from)"
    r"|(?:this\s+)?e-?text\s+(?:was\s+)?(?:prepared|produced|scanned)\s+(?:by|from)"
    r"|project\s+gutenberg\s+also\s+has\s"
)

#: Marks a paragraph as boilerplate at any position: only Project Gutenberg uses these phrases.
ETEXT_MENTION = (
    rf"project\s+gutenberg{_POSSESSIVE}\s+e-?text"
    r"|\be-?text\s+\w+\s+(?:by|for)\s+project\s+gutenberg"
)

#: Two long prefaces that Gutenberg put before each play of Shakespeare's First Folio.
FOLIO_PREFACE = re.compile(
    rb"(?:Executive Director's Notes:.{0,3000}?)?Scanner's Notes: What.{0,3000}?\nDavid Reed\b",
    re.DOTALL,
)

CREDIT = _compile_pattern(r"""\W*(?:
    (?:(?:this|the)\s)?(?:(?:e-?text|e-?book|text|file|html\sversion|html|electronic\s\w+)\s)?
    (?:was\s|has\sbeen\s)?(?:originally\s)?
    (?: produced|prepared|transcribed|scanned|digiti[sz]ed|typed|proofed|proofread
      | (?:re)?formatted|converted|contributed|updated)
    (?:\sand\s\w+)?\s(?:by|from|for\sproject|at)\s
  | credits?(?::|\sfor)
  | (?:producido|transcrito|digitalizado|escaneado|produzido)\spor\s(?-i:[^a-z]|\w+\svolunt|volunt)
  | edici[oó]n\s(?:digital|electr[oó]nica)\s(?:\w+\s)?por\s
  | (?:produit|numérisé)\spar\s
  | (?:title|author|language|release\sdate):\s
)""")

#: Terms that indicate a paragraph about the digital edition rather than the work.
DIGITAL_EDITION_TERM = _compile_pattern(r"""
    pro(?:je[ck]t|yecto|jec?to|jet|getto)\sgutenberg
  | gutenberg[-\s]proje[ck]t|gutenberg\.[a-z]{2}|\bpgdp\b|\bpglaf\b
  | distributed\sproofread|proofreading\steam|\be-?texts?\b|\bthis\s(?:e-?book|transcription)
  | internet\sarchive|archive\.org|gallica\.bnf|hathitrust|google\s(?:books|print)
  | images\sgenerously|images\sof\sthe\soriginal\spages|-h\.(?:htm|zip)
  | character\sset(?::|\sencoding)|(?:latin-?1|8859-\d+)\scharacter\sset
  | html\s(?:version|edition)|versi[oó]n\s(?:en\s)?html|\b(?:(?-i:ASCII|Ascii)|utf-?8|unicode)\b
  | \b(?:[78][-\s]bit|ascii)\s(?:ascii|version|text|char|file|encod|format)
  | \bby\sthe\stranscriber|\bpor\sel\stranscriptor|\bthis\sfile\s(?:contains|includes|is|was|has)\s
  | (?:esta|la\spresente)\s(?:edici|versi)[oó]n\s(?:digital|electr[oó]nica)
  | this\selectronic\s(?:edition|version|text)|cette\sversion\s(?:numérisée|électronique)
  | (?:erratas|errores(?!\s(?:han|se|fueron)))\s
    (?:(?:(?:de|del|en\sel|y|o|más)\s){0,2}
      (?: imprenta|impresi[oó]n|tipogr\w+|ort+h?ogr\w+|puntuaci[oó]n|acentuaci[oó]n|obvi[oa]s
        | evidentes|menores|texto|original|encontrad[oa]s|detectad[oa]s),?\s){0,5}
    (?:han\ssido|se\shan|fueron)\scorregid[oa]s?\b(?!\spor\s(?!(?:el|la|l[oa]s)\s(?:transcri|volunt)))
  | (?:typographical|printer.?s?|printing)\serrors\s(?:\w+\s){0,4}(?:corrected|repaired|fixed)
    (?!\sby\s(?!the\s(?:e-?text\s)?transcriber))
  | ^\W*(?:note\son\stext|end\sof\soriginal\stext)\b
""")

#: A paragraph that matches both TYPOGRAPHY and EDITING_VERB describes the transcription.
TYPOGRAPHY = _compile_pattern(r"""
    ort+h?ogra|spelling|hyphenation|punctuation|puntuaci|ponctuation|acentuaci|erratas|tipogr|typogr
  | cursiva|it[aá]li[cq]|\ben\sgras|versalita|small.?cap|super(?:script|[ií]ndice)
  | \b(?:en|letras?)\snegrita|\bnegritas?\sse\s|\bin\sbold\b
  | \bbold[-\s]?(?:face|text|type|font|is\s)
  | \b(?:en\sel|del|el\stexto|in\sthe)\soriginal\b
""")
EDITING_VERB = _compile_pattern(r"""
    conservad|mantenid|respetad|modernizad|corregid|reproducid|su[b]?stituid|indicad|\bmarca
  | se\s(?:muestran|indica|denota)|^nota:|preserved|retained|corrected|marked|denoted|indicate
  | corrig|correction|conservée|version\spapier
""")

#: Ambiguous headings: a production note, an author's preface or a printer's errata may follow.
PREFACE_HEADING = _compile_pattern(r"\W*(?:au\slecteur|al\slector|notas?|notes?)\W*")
CORRECTIONS_HEADING = _compile_pattern(
    r"(?=.{0,80}\Z).*(?:\berr|faltas|corre[cg]|corrig|cambios|changes)"
)

#: An entry of a list of corrections has the form "misprint => correction".
ARROW = re.compile(r" ?(?:==?>|-->) ?")
CORRECTION_ENTRY = re.compile(rf"\S{ARROW.pattern}\S")

#: Terms that are typical of a note's continuation paragraphs. Applied only after a LABEL.
EDITORIAL_TERM = _compile_pattern(rf"""{TYPOGRAPHY.pattern}
  | negrita|\bbold
  | transcri|trascri|transkri|graf[ií]a|spell|hyphen|acent|accent|errat|\berr(?:or|eur|o\b)|typo
  | misprint|imprenta|impres[oa]\b|print(?:ed|er)|corsiv|kursiv|may[uú]scula|sub(?:script|-?índice)
  | underscore|subrayad|gui[oó]n(?:es)?\b|s[ií]mbolo|symbol|\borigina|footnote|notas?\s\w+\spie
  | \bp[aá]g(?:e|ina)?s?\b|\bpp?\.\s?\d|\bseite|corre[gcç]|corrig|cambiad|changed|replaced|reemplaz
  | su[b]?stitu|a[ñn]adid|agregad|added|removed|eliminad|inserted|missing|retained|preserved
  | [ií]ndice|table\sof\scontents|ilustraci|illustrat|cubierta|portada|\bcover\b|dominio\sp[uú]blico
  | public\sdomain|copyright|characters?\b|caracteres|electr[oó]ni|digital|html|e-?(?:text|book)
  | real\sacademia|regulari[sz]|normali[sz]|schreib|druckfehler|-+>|=+>|→|http
  | \bse\shan?\s\w+[ai]d[oa]\b|\bhan?\ssido\s\w+[ai]d[oa]s?\b|\bha(?:s|ve)\sbeen\s\w+ed\b
""")
