"""The quality score: what it drops, what it keeps, and the counts behind it."""

import random
import re
import string
import textwrap

import pytest
from web_pages import ARTICLE, MENU_ITEMS, PARAGRAPHS

from tokenmill.corpus.filter.quality import line_counts
from tokenmill.corpus.filter.quality.features import MAX_SCORED_BYTES, compute_features
from tokenmill.corpus.filter.quality.model import FEATURES_BY_REASON, load_penalties, score_texts
from tokenmill.utils.string_array import StringArray

KEYWORDS = [
    *("comprar", "zapatos", "baratos", "oferta", "tienda", "online", "descuento", "envío"),
    *("gratis", "mejor", "precio", "rebajas", "zapatillas", "mujer", "hombre"),
]
CHINESE_KEYWORDS = re.findall("..", "彩票投注平台注册官网下载赚钱娱乐登录首页开户优惠")


def get_verdict(text):
    """Return the drop reason under the default threshold, or None."""
    [score], [reason] = score_texts([text.encode()])
    return reason if score < 0.5 else None


def make_words(letters, word_count, rng):
    return ["".join(rng.choices(letters, k=rng.randint(3, 9))) for _ in range(word_count)]


def make_sentences(words, length=8):
    starts = range(0, len(words), length)
    return " ".join(" ".join(words[i : i + length]).capitalize() + "." for i in starts)


@pytest.mark.parametrize("separator", ["\n", "\n\n", " | ", " · ", " > ", "\n- ", ", "])
@pytest.mark.parametrize(
    "items",
    [
        MENU_ITEMS,
        MENU_ITEMS[:7],
        re.findall("....", "网站首页关于我们产品中心新闻动态联系我们人才招聘网站地图"),
        ["หน้าแรก", "สินค้า", "บริการ", "ติดต่อเรา", "ข่าวสาร", "สมัครงาน", "เข้าสู่ระบบ", "ตะกร้า", "โปรโมชั่น"],
    ],
    ids=["long", "short", "chinese", "thai"],
)
def test_menu_is_dropped(items, separator):
    assert get_verdict(separator.join(items)) == "quality_list"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("word_count", [60, 400])
def test_keyword_spam_is_dropped(word_count, seed):
    rng = random.Random(seed)
    words = rng.choices(KEYWORDS, k=word_count)
    assert get_verdict(" ".join(words)) in ("quality_no_sentences", "quality_repetition")
    assert get_verdict(", ".join(words))
    assert get_verdict("\n".join(" ".join(words[i : i + 3]) for i in range(0, word_count, 3)))
    assert get_verdict("".join(rng.choices(CHINESE_KEYWORDS, k=2 * word_count)))


@pytest.mark.parametrize("seed", range(5))
def test_keyword_spam_with_full_stops_is_dropped(seed):
    words = random.Random(seed).choices(KEYWORDS, k=150)
    assert get_verdict(make_sentences(words)) == "quality_repetition"


@pytest.mark.parametrize("text", ["Compre ahora al mejor precio.\n", "现在购买享受最低价格。"])
def test_repeated_sentence_is_dropped(text):
    assert get_verdict(text * 200) == "quality_repetition"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("letters", "word_count"),
    [
        ("bcdfghjklmnpqrstvwxz", 12),
        ("bcdfghjklmnpqrstvwxz", 300),
        ("бвгджзклмнпрстфхцчшщ", 40),
        ("asdfghjkl", 100),
        (string.ascii_lowercase, 200),
    ],
)
def test_random_letters_are_dropped(letters, word_count, seed):
    words = make_words(letters, word_count, random.Random(seed))
    assert get_verdict(make_sentences(words)) == "quality_garbled"


def test_product_listing_is_dropped():
    rng = random.Random(0)
    names = (" ".join(rng.sample(KEYWORDS, 4)).title() for _ in range(30))
    assert get_verdict("\n".join(f"{name} XL{rng.randrange(999)} 19,99 €" for name in names))


@pytest.mark.parametrize(
    "text",
    [
        ARTICLE,
        "Estudio comparativo de la producción de aceite por comarca",
        f"Abre la biblioteca\n{PARAGRAPHS[0]}\nHorarios\n- De lunes a viernes\n- Sábados\n",
        "Die Stadtverwaltung eröffnete am Montag die Bibliothek am Marktplatz. Herbststürme und "
        "Rechtsstreitigkeiten hatten den Abschluss der Bauarbeiten um Monate verzögert.",
        "La mairie a ouvert la bibliothèque : quelle surprise ! « Viendrez-vous demain ? » a "
        "demandé la directrice ; les voisins, ravis, ont promis d'y passer.",
        "Strč prst skrz krk, řekl mi ve čtvrtek soused a zmrzl při tom na zastávce.",
        "市政府昨天开放了新的社区图书馆，工程历时三年。\n居民们早就希望有一间晚上不关门的自习室，"
        "现在他们每天都可以使用，暑假也不例外。",
        "नगर निगम ने कल मोहल्ले का नया पुस्तकालय खोला । इसे बनने में तीन साल लगे ।",
        "เมื่อวานนี้เทศบาลได้เปิดห้องสมุดแห่งใหม่ของชุมชน หลังจากใช้เวลาก่อสร้างนานถึงสามปี "
        "อาคารตั้งอยู่บนพื้นที่ของตลาดเก่าและยังคงรักษาผนังอิฐเดิมไว้\n"
        "ชาวบ้านเรียกร้องห้องอ่านหนังสือที่ไม่ปิดในตอนเย็นมานานแล้ว ตอนนี้พวกเขาสามารถใช้ได้ทุกวัน "
        "แม้แต่ในช่วงปิดภาคเรียนฤดูร้อน ผู้อำนวยการกล่าวว่าจะมีกิจกรรมสำหรับเด็กและชมรมนักอ่านด้วย",
    ],
    ids=["es", "title", "headings", "de", "fr", "cs", "zh", "hi", "th"],
)
def test_prose_is_kept(text):
    assert score_texts([text.encode()]).scores[0] > 0.65


def test_citation_marks_do_not_hide_the_end_of_a_sentence():
    features = compute_features([ARTICLE.replace("\n", "[3][12]\n").encode()])
    assert features["unpunctuated_lines"] == 0


def test_hard_wrapping_does_not_lower_the_score():
    wrapped = "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in PARAGRAPHS)
    assert score_texts([wrapped.encode()]).scores[0] > 0.85


C_CODE = "\n".join(
    f"int get{i}(Item *item) {{\nif (item->size > {i})\nreturn -1;\nreturn item->data[{i}];\n}}"
    for i in range(12)
)
PYTHON_CODE = "import os\nimport sys\n" + "\n".join(
    f"def read_{i}(path):\n    with open(path) as file:\n        return file.read({i})\n"
    for i in range(12)
)
VERSE = (
    "Baja el río por la vega\ncon su carga de cristal\ny la tarde se le entrega\n"
    "en la sombra del nogal\n\n"
    "Ay que se va la barca\nay que se va\nquién sabe si mañana\nregresará\n"
)


@pytest.mark.parametrize(
    "block",
    [
        C_CODE,
        PYTHON_CODE,
        "```sh\n" + "make\nmake install\ncd build\n" * 20 + "```",
        "| Año | Socios |\n|---|---|\n" + "\n".join(f"| {1980 + i} | {i * 7} |" for i in range(40)),
        "\n".join(f"Sala Norte\tPlanta {i}\tAbierta" for i in range(40)),
        "\n".join(f"Enero  {1980 + i}  {i * 7},5  {i * 3}" for i in range(40)),
        "\n".join(f"Sala Norte\n{1980 + i}\n{i * 7}" for i in range(40)),
        VERSE * 5,
        "山高月小水流长\n风过松林夜渐凉\n独坐江边思故里\n一行白雁向南方\n" * 5,
    ],
    ids=["c", "python", "fenced", "markdown", "tabs", "columns", "cells", "verse", "chinese_verse"],
)
def test_code_table_or_verse_does_not_lower_the_score_of_an_article(block):
    page = "\n".join([PARAGRAPHS[0], block, PARAGRAPHS[1]])
    assert score_texts([page.encode()]).scores[0] > 0.7


def test_poem_without_prose_is_kept():
    assert get_verdict(VERSE.replace("cristal", "cristal,").replace("nogal", "nogal.")) is None


RECIPE = (
    "Tortilla de calabacín\nIngredientes\n{0}4 huevos\n{0}1 calabacín\n{0}1 cebolla\n"
    "{0}50 ml de aceite\n{0}Sal\nPreparación\n1. Pica la cebolla.\n2. Corta el calabacín.\n"
    "3. Fríelos a fuego lento.\n4. Bate los huevos con la sal.\n5. Cuaja por los dos lados.\n"
)
TURNS = [
    *("¿Vienes?", "No.", "¿Por qué?", "Porque llueve.", "Tengo un paraguas.", "¿Solo uno?"),
    *("Cabemos los dos.", "Eso dijiste ayer.", "¡Y cupimos!", "Vamos, pues."),
]
REFRAIN = "Ay que se va la barca\nAy que se va\nQuién sabe si mañana\nRegresará\n"
STANZAS = [
    "Baja el río por la vega\nCon su carga de cristal\nY la tarde se le entrega\n",
    "Tengo un remo de madera\nY una vela sin coser\nTengo toda la ribera\n",
    "Cuando vuelvas por el puente\nNo preguntes dónde estoy\nQue me lleva la corriente\n",
]


def make_play(turn_format, speakers):
    turns = (turn_format.format(speakers[index % 2], turn) for index, turn in enumerate(TURNS))
    return "Escena primera\n(Un portal. Llueve.)\n" + "\n".join(turns)


@pytest.mark.parametrize(
    "text",
    [
        *(RECIPE.format(bullet) for bullet in ("", "- ", "• ")),
        *(make_play(each, ["ANA", "DON LUIS"]) for each in ("{}: {}", "{}.—{}", "{}\n{}")),
        *(make_play(each, ["Ana", "Luis"]) for each in ("{}: {}", "—{1}")),
        "La barca\n\n" + "".join(f"{stanza}\n{REFRAIN}\n" for stanza in STANZAS),
        "".join(STANZAS).lower(),
        "Течёт река за старым садом\nИ мы с тобой идём туда\nА вечер ходит где-то рядом\n"
        "И в небе первая звезда\n" * 2,
        "我在河边等你回来\n风把云吹向了远方\n小船慢慢离开岸边\n灯火照着我的故乡\n" * 2,
    ],
    ids=lambda text: text[-30:],
)
def test_short_recipe_play_or_song_is_kept(text):
    assert get_verdict(text) is None


@pytest.mark.parametrize(
    "line_format", ["comprar {} de {} en {}", "{} {}: 19,99 € {}", "Ver {} {} (12)", "Ref: {} {}"]
)
def test_list_in_the_layout_of_a_song_or_a_play_is_dropped(line_format):
    rng = random.Random(0)
    assert get_verdict("\n".join(line_format.format(*rng.sample(KEYWORDS, 3)) for _ in range(40)))


@pytest.mark.parametrize(
    "text",
    [
        "Cómo hacer un pedido\nFormas de pago y envío\nTrabaja con nosotros\nMapa del sitio web\n"
        "Aviso legal y privacidad\nGuía de tallas",
        "\n".join(
            f"Casas en venta en {town}" for town in ("Lugo", "Soria", "Vigo", "Jaén", "León")
        ),
    ],
    ids=["menu", "links"],
)
def test_list_of_phrases_is_not_a_song(text):
    assert compute_features([text.encode()])["short_lines"] > 0.5


def make_random_texts(count):
    rng = random.Random(0)
    pieces = [*"ab Z9.,|\t\n\n…{`é中ก😀\U000e0001", "```\n", "word ", PARAGRAPHS[0], "\nInicio"]
    return ["".join(rng.choices(pieces, k=rng.randrange(60))).encode() for _ in range(count)]


def test_score_does_not_depend_on_the_batch(monkeypatch):
    texts = make_random_texts(200) * 2
    batch = score_texts(texts)
    singles = [score_texts([text]) for text in texts]
    assert batch.scores.tolist() == [single.scores[0] for single in singles]
    assert batch.reasons == [single.reasons[0] for single in singles]
    assert ((batch.scores >= 0) & (batch.scores <= 1)).all()
    monkeypatch.setattr(line_counts, "GROUP_BYTES", 1000)
    assert score_texts(texts).scores.tolist() == batch.scores.tolist()


def test_line_counts_match_regular_expressions():
    texts = make_random_texts(100)
    lines = [line for text in texts for line in text.decode().split("\n")]
    counts = line_counts.count_lines(StringArray.from_items(texts))
    for column, pattern in {
        line_counts.NUMBERS: "[0-9]+",
        line_counts.CELL_SEPARATORS: "[|\t]",
        line_counts.INNER_CAPITALS: "[a-zéó][A-Z]",
        line_counts.CONSONANTS: "(?i)(?![aeiouy])[a-z]",
    }.items():
        assert counts[:, column].tolist() == [len(re.findall(pattern, line)) for line in lines]
    widths = [len(line) + 2 * len(re.findall("[中\U000e0001]", line)) for line in lines]
    assert counts[:, line_counts.WIDTH].tolist() == widths


def test_empty_batch_and_long_text():
    assert score_texts([]).reasons == []
    start = ("中" * MAX_SCORED_BYTES).encode()
    scores = score_texts([start, start + ARTICLE.encode()]).scores
    assert scores[0] == scores[1]


def test_each_feature_has_one_penalty_and_one_reason():
    names = sorted(compute_features([]))
    assert sorted(penalty.feature for penalty in load_penalties()) == names
    assert sorted(name for group in FEATURES_BY_REASON.values() for name in group) == names
