"""Runs of paragraphs, boilerplate, and how the remaining text reads."""

import pytest
from prose import ChineseGenerator, SpanishGenerator, join_paragraphs

NOTICE = (
    "Este sitio guarda pequeños archivos en su navegador para recordar sus preferencias. Si sigue "
    "leyendo, entendemos que está usted de acuerdo con ello."
)


@pytest.fixture
def generator():
    return SpanishGenerator()


@pytest.fixture
def remove_shared(dedup, generator):
    """Return what remains of `parts`, beside a longer document that has `shared`."""

    def get_remainder(shared, *parts, separator="\n\n", **settings):
        original = separator.join([*generator.make_paragraphs(40), *shared])
        result = dedup([original, separator.join(parts)], **settings)
        assert result.texts[0] == original
        return result.texts[1:]

    return get_remainder


@pytest.mark.parametrize("language", [SpanishGenerator, ChineseGenerator])
@pytest.mark.parametrize("separator", ["\n\n", "\n", "\r\n \r\n"])
def test_long_run_divides_a_document_into_pieces(dedup, language, separator):
    generator = language()
    preface, shared, before, after = (
        separator.join(generator.make_paragraphs(count)) for count in (20, 6, 3, 3)
    )
    original = separator.join([preface, shared])
    result = dedup([original, separator.join([before, shared, after])])
    assert result.texts == [original, before, after]
    assert result.ids == ["test:0", "test:1#1", "test:1#2"]
    (drop,) = result.drops
    assert (drop.id, drop.reason, drop.text) == ("test:1", "repeated_passage", shared[:300])
    assert result.get_survivor(drop) == shared


def test_survivor_is_located_in_a_piece(dedup, generator):
    first, second, before, between = (generator.make_text(count) for count in (30, 6, 3, 3))
    texts = [
        join_paragraphs(generator.make_text(30), first),
        join_paragraphs(before, first, between, second),
        join_paragraphs(generator.make_text(3), second),
    ]
    result = dedup([texts[1], *texts])  # the first of two exact copies is kept in place of both
    assert (result.drops[-1].duplicate_of, result.get_survivor(result.drops[-1])) == (
        "test:0#2",
        second,
    )


def test_survivor_is_located_inside_a_paragraph(dedup, generator):
    shared = generator.make_paragraphs(12)
    original = " ".join([*generator.make_paragraphs(30), *shared])
    result = dedup([original, join_paragraphs(*shared)])
    (drop,) = result.drops
    assert result.get_survivor(drop).startswith(drop.text.replace("\n\n", " ")[:250])


def test_short_repeat_inside_running_text_stays(remove_shared, generator):
    shared, before, after = generator.make_paragraphs(2), *map(generator.make_text, (4, 4))
    assert remove_shared(shared, before, *shared, after) == [
        join_paragraphs(before, *shared, after)
    ]
    assert remove_shared(shared, before, *shared, after, min_run_bytes=300) == [before, after]


def test_shared_footer_is_removed(remove_shared, generator):
    footer, novel = generator.make_paragraphs(2), generator.make_text(20)
    assert remove_shared(footer, novel, *footer) == [novel]


def test_partly_shared_paragraph_stays_whole(remove_shared, generator):
    shared = generator.make_paragraph(40)
    text = f"{generator.make_paragraph()} {shared} {generator.make_paragraph()}"
    assert remove_shared([shared], text) == [text]


def test_consecutive_short_lines_form_one_run(remove_shared, generator):
    verses = [f"{' '.join(generator.make_words(3)).capitalize()}." for _ in range(120)]
    before, after = generator.make_text(8), generator.make_text(8)
    assert remove_shared(verses, before, *verses, after) == [before, after]


@pytest.mark.parametrize(
    ("context", "continuation"),
    [
        (["Entró el alcalde.", "—Buenos días.", "—¿Quién es usted?"], "—Soy el nuevo maestro."),
        (["Entonces dijo lo siguiente:"], "Nadie saldrá hoy del pueblo."),
        (["CAPÍTULO IV"], "Amaneció nevando."),
        (["Bajaron al río por la senda de"], "los molinos."),
    ],
)
def test_remaining_text_keeps_its_context(remove_shared, generator, context, continuation):
    shared, own = generator.make_paragraphs(8), generator.make_text(4)
    remainder = remove_shared([*shared, *context], *shared, *context, continuation, own)
    assert remainder == [join_paragraphs(*context, continuation, own)]


def test_question_keeps_its_shared_answer(remove_shared, generator):
    shared, own = generator.make_paragraphs(8), generator.make_text(4)
    remainder = remove_shared(shared, own, "¿Y qué pasó después?", *shared)
    assert remainder == [join_paragraphs(own, "¿Y qué pasó después?", shared[0])]


@pytest.mark.parametrize("fence", ["```", ""])
def test_code_is_never_cut_inside(remove_shared, generator, fence):
    def make_method():
        body = "".join(f"\n        self.{word} = {word}()" for word in generator.make_words(50))
        return f"    def {generator.make_word()}(self):{body}"

    method = make_method()
    first, second = (
        f"{fence}\nclass {name}:\n{make_method()}\n\n{method}\n\n{make_method()}\n{fence}".strip()
        for name in ("Uno", "Dos")
    )
    assert remove_shared([first], second) == [second]


def test_table_is_never_cut_inside(remove_shared, generator):
    rows = [f"| {' | '.join(generator.make_words(6))} |" for _ in range(70)]
    assert remove_shared(rows[5:-5], *rows, separator="\n") == ["\n".join(rows)]


def test_filled_in_forms_are_not_duplicates(dedup, generator):
    opening, closing = generator.make_paragraph(8), generator.make_paragraph(8)
    names = [generator.make_word().title() for _ in range(9)]
    records = [f"{opening} Compareció {name}. {closing}" for name in names]
    texts = [join_paragraphs(*records[:5]), join_paragraphs(*records[5:])]
    assert dedup(texts).texts == texts


@pytest.mark.parametrize("separator", ["\n\n", "\n"])
@pytest.mark.parametrize("paragraph_count", [2, 9])
def test_notice_of_many_documents_keeps_one_copy(dedup, generator, separator, paragraph_count):
    pages = [generator.make_paragraphs(paragraph_count) for _ in range(12)]
    texts = [
        separator.join([*page[: n % 3], NOTICE, *page[n % 3 :]]) for n, page in enumerate(pages)
    ]
    result = dedup(texts)
    (owner,) = (n for n, text in enumerate(result.texts) if NOTICE in text)
    assert result.texts == [
        texts[n] if n == owner else separator.join(page) for n, page in enumerate(pages)
    ]
    assert all(result.get_survivor(drop).startswith(NOTICE) for drop in result.drops)
    assert dedup(texts[:4]).texts == texts[:4]
    assert dedup(texts, min_passage_bytes=200).texts == texts


@pytest.mark.parametrize(
    "shared",
    [f"—{NOTICE}", f"## {NOTICE}", f"```\n{NOTICE}\n```", f"La ley dice:\n\n{NOTICE}", "Índice"],
    ids=["dialogue", "heading", "code", "quotation", "short"],
)
def test_common_paragraph_that_is_no_notice_stays(dedup, generator, shared):
    texts = [
        join_paragraphs(generator.make_text(), shared, generator.make_text()) for _ in range(8)
    ]
    assert dedup(texts).texts == texts


def test_refrain_stays_and_text_pasted_twice_does_not(dedup, generator):
    refrain, text = generator.make_paragraph(), generator.make_text(8)
    song = join_paragraphs(*(join_paragraphs(generator.make_text(2), refrain) for _ in range(6)))
    assert dedup([song, join_paragraphs(text, text)]).texts == [song, text]


@pytest.mark.parametrize("paragraph", ["Otra vez la misma frase, sin cambio alguno.", NOTICE])
def test_paragraph_repeated_many_times_stays_once(dedup, paragraph):
    assert dedup([join_paragraphs(*[paragraph] * 100_000)]).texts == [paragraph]


@pytest.mark.parametrize("separator", [" | ", "\t"])
def test_notice_with_cell_separators_keeps_one_copy(dedup, generator, separator):
    footer = NOTICE.replace(". ", separator)
    texts = ["\n".join([*generator.make_paragraphs(3), footer]) for _ in range(8)]
    assert sum(footer in text for text in dedup(texts).texts) == 1
