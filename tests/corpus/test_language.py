import json
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from languages import STORIES, make_invented_text
from support import load_documents, run_tokenmill, write_documents

from tokenmill.corpus.filter.language.codes import get_cld2_code, parse_language_tag
from tokenmill.corpus.filter.language.identifier import get_identifier
from tokenmill.corpus.filter.language.passages import find_foreign_passages, remove_passages
from tokenmill.corpus.filter.language.reference import sample_references
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.errors import TokenmillError

SPANISH, ENGLISH = STORIES["es"], STORIES["en"]
THAI = "ยายพาพวกเราไปที่โรงสีเก่าทุกวันอาทิตย์ และเล่าเรื่องของผู้คนในหมู่บ้านให้ฟังจนถึงเวลาอาหารเย็น"
RUSSIAN = (
    "Каждое воскресенье бабушка водила нас к старой мельнице и рассказывала о людях из деревни."
)
#: A language that has neither a profile nor a model in CLD2.
UNMODELED = "arp"


def filter_texts(texts, *languages, reference=None):
    """Return what remains of each of `texts`."""
    references = ((languages[0], reference),) if reference else ()
    identifier, data = get_identifier(languages, references, 0.85), list(map(str.encode, texts))
    passages = dict(find_foreign_passages(data, identifier, FilterSettings()))
    return [remove_passages(text, passages.get(i, [])).decode() for i, text in enumerate(data)]


def get_kept_share(texts, *languages, reference=None):
    remainders = filter_texts(texts, *languages, reference=reference)
    pairs = zip(texts, remainders, strict=True)
    return sum(2 * len(remainder) >= len(text) for text, remainder in pairs) / len(texts)


def read_pages(path):
    records = map(json.loads, path.read_bytes().splitlines())
    return [record["text"] for record in records if record.get("lang_correct", True)]


@pytest.mark.parametrize("language", STORIES)
def test_language_is_separated_from_its_neighbors_without_reference(language):
    expected = [text if name == language else "" for name, text in STORIES.items()]
    assert filter_texts(STORIES.values(), language) == expected


@pytest.mark.parametrize("neighbor", ["ast", "gl", "an", "lad", "ext"])
def test_passage_in_neighboring_language_is_removed_and_named(tmp_path, neighbor):
    write_documents(tmp_path / "in", [f"{SPANISH}\n\n{STORIES[neighbor]}\n\n{SPANISH}"])
    stats = filter_documents([tmp_path / "in"], tmp_path / "out", FilterSettings())
    assert [each.text for each in load_documents(tmp_path / "out")] == [f"{SPANISH}\n\n{SPANISH}"]
    assert set(stats.notes["foreign_bytes"]) == {neighbor}


@pytest.mark.parametrize("language", ["es", "en", "ru", "eu", "ltg", "xh"])
def test_text_that_nothing_identifies_is_dropped(language):
    unknown_cyrillic = make_invented_text(1, 0).translate(
        str.maketrans("aiuoyktpmnwhsgqxz", "аиуӧйктпмнвһсӈӄхз")
    )
    texts = [make_invented_text(0, 0, 3), unknown_cyrillic, "ꕉꕜꕮ ꔔꘋ ꖸ ꔰ ꗋꘋ ꕮꕨ ꔔꘋ ꖸ ꕎ ꕉꖸꕊ ꕴꖃ ꕃꔤꘂ"]
    assert filter_texts(texts, language) == ["", "", ""]


@pytest.mark.parametrize(
    "text",
    [
        "Análisis comparativo do mercado: la producción de vino por comarca",
        "Informe anual de la calidad del aire por provincia",
        "Sam Whitfield, guitarrista estadounidense, de la banda Northern Lighthouse.",
        "".join(f"La bomba del pozo marcó una presión normal en la hora {n}.\n" for n in range(99)),
        "Ohio tiene tres pistas: Springfield Motor Speedway, Lakewood Raceway Park y Old Mill "
        "Dragway. Entre sus pilotos figuran los hermanos Jack Whitman y Walter Whitman, Bobby "
        "Shaw, Kenny Hughes y Wesley Brown. Otras pistas fueron North Shore Speedway, Highway "
        "Twelve Raceway, Shady Brook Speedway y Westwood International Speedway.",
        "\n\n".join(f"[{n}] Libro II, cap. {'XVI' + 'I' * (n % 3)}." for n in range(40)),
        "\n\n".join(f"{name} (novela); 2 tomos, 4 pesetas." for name in SPANISH.title().split()),
        SPANISH.upper(),
        unicodedata.normalize("NFD", SPANISH).encode("ascii", "ignore").decode(),
    ],
    ids=["title", "short", "names", "log", "sports", "notes", "catalog", "capitals", "ascii"],
)
def test_spanish_is_not_dropped_on_a_guess(text):
    embedded = f"{SPANISH}\n\n{text}\n\n{SPANISH}"
    assert filter_texts([text, embedded], "es") == [text, embedded]


def test_sentence_is_dropped_if_both_identifiers_name_one_other_language():
    texts = ["Nuestro equipo puede enviar los registros a quien quiera consultarlos."]
    texts.append("El nuesu equipu pue unviar los rexistros a quien quiera consultalos.")
    assert filter_texts(texts, "ast") == ["", texts[1]]


def test_introduction_keeps_its_list_of_foreign_names():
    names = "\n".join(make_invented_text(0, 0, 9).title().split())
    text = f"{SPANISH}\n\n{names}"
    assert filter_texts([text, names], "es") == [text, ""]


def test_foreign_document_is_not_kept_for_one_line():
    text = "\n\n".join([*[ENGLISH] * 5, "Todos los derechos quedan reservados por el autor."])
    assert filter_texts([text], "es") == [""]


@pytest.mark.parametrize("fence", ["```", "~~~~"])
def test_fenced_block_is_kept_or_dropped_whole(fence):
    block = f"{fence}text\n{ENGLISH}\n\n{ENGLISH}\n\n    exit 1\n\n{ENGLISH}\n{fence}\n\n"
    texts = [
        f"{SPANISH}\n\n{block}{SPANISH}",
        f"Este es el mensaje que muestra el programa al arrancar:\n{block}",
        f"{SPANISH}\n\n{ENGLISH}\n\n{block}{ENGLISH}\n\n{SPANISH}",
        f"{ENGLISH}\n\n{block}",
        block,
    ]
    assert filter_texts(texts, "es") == [texts[0], texts[1], texts[0], "", ""]


PYTHON_LISTING = """def read_settings(path):
    \"""Read the settings from the file and return them to the caller.

    The file is created with the default values when it does not exist yet, so that
    the user always has something to start from and can change it whenever needed.
    \"""
    # Check whether the file exists before we try to open it for reading
    if not path.exists():
        raise ValueError("the file with the settings could not be found anywhere")

    with open(path) as file:
        return parse_lines(file)
"""
SHELL_LISTING = """# Download the latest version of the package and check that it was signed
wget -q https://example.org/downloads/latest/package.tar.gz
# Unpack everything into the directory where the other tools are installed
sudo tar -xzf package.tar.gz
# Restart the service, then wait until it answers and show what it has written
sudo systemctl restart worker
"""
SQL_LISTING = """SELECT customer name, shipping address, number of orders
FROM customers who have ordered something
-- Only those who bought something during the last year should be shown here
JOIN orders ON orders.customer_id = customers.id
WHERE shipping country = 'United Kingdom' AND the order was not cancelled
ORDER BY number of orders, then by the name of the customer
"""


@pytest.mark.parametrize("indent", ["    ", "\t", ""])
@pytest.mark.parametrize(
    "listing", [PYTHON_LISTING, SHELL_LISTING, SQL_LISTING], ids=["python", "shell", "sql"]
)
def test_code_without_fence_is_kept_in_a_spanish_document(listing, indent):
    code = textwrap.indent(listing * 2, indent)
    texts = [
        f"{SPANISH}\n\n{code}\n{SPANISH}",
        f"Este es el programa que usamos para preparar los datos:\n\n{code}",
        f"{SPANISH}\n\n{ENGLISH}\n\n{code}\n{SPANISH}",
        f"{ENGLISH}\n\n{code}",
        code,
    ]
    assert filter_texts(texts, "es") == [texts[0], texts[1], texts[0], "", ""]


@pytest.mark.parametrize("heading", ["PREFACE", "NOTES.", "## Abstract"])
def test_heading_is_removed_with_its_whole_section(heading):
    start, section = f"{SPANISH}\n\n", f"{heading}\n\n{ENGLISH}"
    chapter = f"I. LA SALIDA\n\n{SPANISH}"
    texts = [f"{start}{section}\n\n{chapter}", start + section, f"{start}{section}\n\n{SPANISH}"]
    assert filter_texts(texts, "es") == [start + chapter, start, f"{start}{heading}\n\n{SPANISH}"]


def test_indented_foreign_quotation_is_removed():
    quotation = textwrap.indent(textwrap.fill(ENGLISH), "    ")
    texts = [f"{SPANISH}\n\n{quotation}\n\n{SPANISH}"]
    assert filter_texts(texts, "es") == [f"{SPANISH}\n\n{SPANISH}"]


def test_unclosed_fence_protects_nothing():
    text = f"{SPANISH}\n\n~~~\n\n{SPANISH}\n\n"
    assert filter_texts([text + ENGLISH], "es") == [text]


@pytest.mark.parametrize(
    ("tag", "expected"),
    [(UNMODELED, [SPANISH, "", ""]), (f"{UNMODELED}-Cyrl", ["", RUSSIAN, ""])],
)
def test_script_is_checked_without_any_model(tag, expected):
    assert filter_texts([SPANISH, RUSSIAN, THAI], tag) == expected


@pytest.mark.slow
def test_reference_option_teaches_a_language(tmp_path):
    texts = [make_invented_text(0, 1), make_invented_text(1, 1), SPANISH, THAI]
    write_documents(tmp_path / "in", texts)
    (tmp_path / "reference.txt").write_text(make_invented_text(0, 0, 40))
    command = ["filter", "in", "-o", "out", "--language", UNMODELED]
    assert "only the script was checked" in run_tokenmill(*command, cwd=tmp_path).stdout
    assert [document.text for document in load_documents(tmp_path / "out")] == texts[:3]
    assert "note" not in run_tokenmill(*command, "--reference=reference.txt", cwd=tmp_path).stdout
    assert [document.text for document in load_documents(tmp_path / "out")] == texts[:1]


def test_reference_with_some_spanish_does_not_admit_spanish():
    reference = "\n\n".join([make_invented_text(0, 0, 40), *[SPANISH] * 4])
    other_spanish = (
        "El ayuntamiento aprobó ayer el presupuesto del año que viene, con más dinero para las "
        "escuelas y para el arreglo de las calles que quedaron dañadas por las últimas lluvias."
    )
    texts = [make_invented_text(0, 1), other_spanish]
    assert filter_texts(texts, UNMODELED, reference=reference) == [texts[0], ""]


def test_reference_files_describe_the_language_that_needs_them(tmp_path):
    text = make_invented_text(0, 0, 20)
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    assert sample_references([str(tmp_path)], ["es", "ast"]) == (("ast", text),)


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "a.txt: no such file"), ("Hola.", "only 5 characters"), ("1 " * 2000, "no letters")],
)
def test_unusable_reference_is_an_error(tmp_path, text, message):
    write_documents(tmp_path / "in", [SPANISH])
    if text:
        (tmp_path / "a.txt").write_text(text)
    settings = FilterSettings(reference=(str(tmp_path / "a.txt"),))
    with pytest.raises(TokenmillError, match=message):
        filter_documents([tmp_path / "in"], tmp_path / "out", settings)


@given(st.lists(st.lists(st.sampled_from([*STORIES.values(), "\n\n", "```\n", "1."]), min_size=1)))
@pytest.mark.slow
def test_verdict_is_independent_of_the_batch(documents):
    texts = list(map("".join, documents))
    assert filter_texts(texts, "es") == [filter_texts([text], "es")[0] for text in texts]


@pytest.mark.parametrize(
    ("tag", "language", "cld2_code"),
    [
        *((tag, "es", "es") for tag in ("ES", "es-MX", "spa", "spa_Latn")),
        ("ca-valencia", "ca", "ca"),
        ("gug", "gn", "gn"),
        ("he", "he", "iw"),
        ("no", "nb", "no"),
        ("ltg", "ltg", None),
        ("zh-min-nan", "nan", None),
        ("als", "gsw", None),
        ("roa-rup", "rup", None),
    ],
)
def test_language_tag_is_normalized(tag, language, cld2_code):
    assert FilterSettings(languages=(tag,)).languages == (tag,)
    assert (parse_language_tag(tag)[0], get_cld2_code(language)) == (language, cld2_code)


def test_spanish_keeps_only_the_spanish_declarations(real_data):
    paths = sorted((real_data / "web/udhr").glob("*.txt"))
    texts = [path.read_text() for path in paths]
    kept = {p.stem: text for p, text in zip(paths, filter_texts(texts, "es"), strict=True) if text}
    assert kept == {name: (paths[0].parent / f"{name}.txt").read_text() for name in ("042", "spa")}


def test_spanish_and_asturian_pages_are_separated(real_data):
    spanish, asturian = (
        read_pages(real_data / f"web/labelled/{name}_Latn.jsonl") for name in ("spa", "ast")
    )
    assert get_kept_share(spanish, "es") > 0.99
    assert get_kept_share(asturian, "es") < 0.1
    assert get_kept_share(spanish, "ast") < 0.05
    assert get_kept_share(asturian, "ast") > 0.9  # five of the 76 pages are Aragonese


def test_short_spanish_texts_are_kept(real_data):
    paths = (real_data / "text").glob("es_gsd-ud-*.txt")
    lines = [line for path in paths for line in path.read_text().splitlines() if len(line) >= 40]
    assert get_kept_share(lines, "es") > 0.997
    texts = [path.read_text() for path in (real_data / "faults/filter").iterdir()]
    assert filter_texts(texts, "es") == texts


def test_most_spanish_sentences_are_not_asturian(real_data):
    lines = (real_data / "text/es_gsd-ud-test.txt").read_text().splitlines()
    assert get_kept_share([line for line in lines if len(line) >= 40], "ast") < 0.25


def test_latgalian_is_kept_and_latvian_is_dropped(real_data):
    pages = [page for page in read_pages(real_data / "wiki/truth/ltg/truth.jsonl") if page]
    latvian = [(real_data / "web/udhr/lav.txt").read_text()]
    for reference in (None, "\n".join(pages[::2])):
        assert get_kept_share(pages[1::2], "ltg", reference=reference) > 0.98
        assert filter_texts(latvian, "ltg", reference=reference) == [""]
