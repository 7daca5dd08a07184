import random
import time
from base64 import b64encode

import pyarrow as pa
import pytest
from personal_data import ALPHANUMERIC, PersonalDataGenerator

from tokenmill.masking.columns import mask_column
from tokenmill.masking.strings import mask_segment

EMAIL, PHONE, KEY = "user@example.com", "+1 202-555-0100", "EXAMPLE_API_KEY"
#: None of them names the kind of the item.
CONTEXTS = [
    "{}",
    "Apunta esto: {}. Nos vemos el martes.",
    "Marta ({}) lleva el asunto desde 2019.",
    "Me dieron {} y no funciona",
    "Primera línea\n{}\nÚltima línea",
    "| Marta | {} | Soria |",
    "Dice «{}», pero no sé si vale.",
    '{{"valor": "{}", "n": 3}}',
    "Вот мои данные: {}, спасибо",
    "资料是{}，谢谢",
    "هذه بياناتي {} شكرا",
    "**{}**",
    "Marta,7,{},1984,Soria",
]
GENERATORS = {
    "email": "email",
    "international_phone": "phone",
    "national_phone": "phone",
    "ip_address": "ip_address",
    "iban": "iban",
    "card": "card",
    "national_id": "national_id",
    "api_key": "api_key",
}


def mask_texts(texts, languages=("es",)):
    masked = mask_column(pa.array(texts), languages)
    return [masked[row].text if row in masked else text for row, text in enumerate(texts)]


def is_fully_masked(masked, context):
    """The context must be intact, and nothing of the item may be left in the replacement."""
    before, after = context.format("\0").split("\0")
    replacement = masked.removeprefix(before).removesuffix(after)
    examples = EMAIL, PHONE, KEY, "192.0.2.1", "2001:db8::1"
    is_zeroed = "00" in replacement and set(replacement[2:]) <= set("0X .-")
    return masked == before + replacement + after and (replacement in examples or is_zeroed)


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.slow
def test_masks_99_percent_of_planted_items(name):
    generator = PersonalDataGenerator(seed=1)
    contexts = generator.random.choices(CONTEXTS, k=1000)
    texts = [context.format(getattr(generator, f"make_{name}")()) for context in contexts]
    masked = mask_texts(texts)
    missed = [text for n, text in enumerate(texts) if not is_fully_masked(masked[n], contexts[n])]
    assert len(missed) <= 10, missed
    kinds = [result.items[0].kind for result in mask_column(pa.array(texts), ("es",)).values()]
    assert kinds.count(GENERATORS[name]) >= 980


@pytest.mark.parametrize(
    ("language", "region"),
    [
        *[("es", "MX"), ("es", "CO"), ("en", "US"), ("en", "GB"), ("de", "DE"), ("fr", "FR")],
        *[("pt", "BR"), ("hi", "IN"), ("zh", "CN"), ("ja", "JP"), ("ru", "RU"), ("ar", "EG")],
        *[("es", "AR"), ("ast", "ES"), ("it", "IT"), ("pl", "PL"), ("fa", "IR"), ("th", "TH")],
    ],
)
def test_masks_national_numbers_of_the_configured_language(language, region):
    generator = PersonalDataGenerator(seed=2)
    texts = [f"Marta, {generator.make_national_phone(region)}." for _ in range(100)]
    masked = mask_texts(texts, (language,))
    assert len([text for text in masked if text != f"Marta, {PHONE}."]) <= 1, masked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Escribe a ana@uva.es.Gracias", f"Escribe a {EMAIL}.Gracias"),
        ("<a href='mailto:ana@uva.es?subject=Hola'>", f"<a href='mailto:{EMAIL}?subject=Hola'>"),
        ("邮箱是lin88@qq.com谢谢", f"邮箱是{EMAIL}谢谢"),
        ("https://a.org/baja?u=ana%40uva.es&x=1", f"https://a.org/baja?u={EMAIL}&x=1"),
        ("Llama al 612.345.678 hoy", f"Llama al {PHONE} hoy"),
        ("Teléfono:\n\n4567-8901", f"Teléfono:\n\n{PHONE}"),
        ("Tel. 985 12 34 56 / 612 345 678", f"Tel. {PHONE} / {PHONE}"),
        ("Tel. 985123456 612345678", f"Tel. {PHONE} {PHONE}"),
        ("Teléfono de Soria: 234-68-36/2346837.", f"Teléfono de Soria: {PHONE}/{PHONE}."),
        ("+34 985 123 456,612 345 678", f"{PHONE},{PHONE}"),
        ("985123456,612345678", f"{PHONE},{PHONE}"),
        ("Ana Gil,34,612345678", f"Ana Gil,34,{PHONE}"),
        ("12345678Z,612 345 678,40", f"00000000X,{PHONE},40"),
        ("0,612345678;0,712345678;612345678", f"0,612345678;0,712345678;{PHONE}"),
        ("Da 0,612345678, dice 612345678", f"Da 0,612345678, dice {PHONE}"),
        (r"Escribe a ana\_gil\_2@uva.es", f"Escribe a {EMAIL}"),
        ("Reservas: 612345678 tardes", f"Reservas: {PHONE} tardes"),
        ("985 12 34 56/612 34 56 78", f"{PHONE}/{PHONE}"),
        ("Urgencias: +34 612 345 678 24 horas", f"Urgencias: {PHONE} 24 horas"),
        ("Calle Mayor 5 +34 612 345 678", f"Calle Mayor 5 {PHONE}"),
        ("Calle Mayor, 5 - 912 34 56 78", f"Calle Mayor, 5 - {PHONE}"),
        ("mi número es el +34 612\n345 678.", f"mi número es el {PHONE}."),
        ("+44 (0)20 7946 0958", PHONE),
        ("\u202a+34 612\x00 345 678\u202c", f"\u202a{PHONE}\u202c"),
        ("https://wa.me/34612345678", f"https://wa.me/{PHONE}"),
        ("El DNS es 8.8.4.4.", "El DNS es 192.0.2.1."),
        ("http://83.44.196.93:8080/", "http://192.0.2.1:8080/"),
        ("83.44.196.93,83.44.196.94", "192.0.2.1,192.0.2.1"),
        ("83.44.196.93-83.44.196.99", "192.0.2.1-192.0.2.1"),
        ("[2a02:9130::17]:443", "[2001:db8::1]:443"),
        ("ES91 2100 0418 4502 0005 1332 BIC", "ES00 0000 0000 0000 0000 0000 BIC"),
        ("2100 0418 45 0200051332", "0000 0000 00 0000000000"),
        ("4242 4242 4242 4242 12/29 123", "0000 0000 0000 0000 12/29 123"),
        ("con DNI nº 31.456.789, vecina de", "con DNI nº 00.000.000, vecina de"),
        ("1.12345678Z\n2.X1234567L", "1.00000000X\n2.X0000000X"),
        ("7,12345678Z", "7,00000000X"),
        ("Adjunto cliente_612345678.pdf", f"Adjunto cliente_{PHONE}.pdf"),
        ("chat_612345678_copia.txt", f"chat_{PHONE}_copia.txt"),
        ("Llama al 640 480 320", f"Llama al {PHONE}"),
        ("DNI12345678Z", "DNI00000000X"),
        ("12345678 Z para servirle", "00000000 X para servirle"),
        ("390.533.447-05", "000.000.000-00"),
        ("12.531.909-2", "00.000.000-0"),
        ("RCCMNL83S18D969H", "XXXXXX00X00X000X"),
        ("BOXW310820HNERXN09", "XXXX000000XXXXXX00"),
        ("2 95 10 99 126 111 93", "0 00 00 00 000 000 00"),
        ("身份证360426199101010071。", "身份证000000000000000000。"),
        ("PESEL: 44051401359", "PESEL: 00000000000"),
        ("BSN 111222333", "BSN 000000000"),
        ("Aadhaar 2341 2341 2346", "Aadhaar 0000 0000 0000"),
    ],
)
def test_replaces_item_with_reserved_example(text, expected):
    assert mask_texts([text]) == [expected]


@pytest.mark.parametrize(
    "template",
    ['api_key = "{}"', "Authorization: Bearer {}", "?access_token={}&x", "SECRET_KEY={}"],
)
def test_masks_assigned_key_without_known_prefix(template):
    key = PersonalDataGenerator(seed=3).make_characters(32, ALPHANUMERIC)
    assert mask_texts([template.format(key)]) == [template.format(KEY)]


@pytest.mark.parametrize("newline", ["\n", "\\n"])
def test_masks_body_of_private_key(newline):
    body = b64encode(random.Random(0).randbytes(200)).decode()
    header, footer = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
    lines = [header, *(body[start : start + 64] for start in range(0, len(body), 64)), footer]
    assert mask_texts([newline.join(lines)]) == [newline.join([header, KEY, footer])]


UNCHANGED = [
    *["Reinó en 1936-1975.", "Ediciones de 1998 2002 2006 2010", "(1942-1984) (193): 85-113"],
    *["Llámame el 12/03/2021 10:30", "2021-03-12 14:05:33", "Del 1. 7. 2019 - 31. 12. 2021"],
    *["Teléfono de 9.00-14.00", "20210312", "Nació el 06.12.98.", "Tel. desde el 12.03.2021"],
    *["ISBN 978-84-376-0494-7", "9788437604947", "ISBN 84-376-0494-X", "ISBN 8437604947"],
    *["ISSN 0034-8163", "doi:10.1080/00455091.2015.1119611", "PMID 26068443", "EAN 8412345678905"],
    *["Costó 612.345.678 euros", "612 345 678 €", "$912345678", "1.234,56 €", "912345678,50"],
    *["Tiene 912 345 678 habitantes", "una deuda de 612 345 678.", "700 000 000", "612.345.678"],
    *["83.144.196.193 pesetas", "+34.612.345.678 €", "en 1979 1 094 438 votos", "3,14159265358"],
    *["40.416775, -3.703790", "+40.416775 -3.703790", "43°21′44″N 5°50′41″O", "0.612345678"],
    *["la versión 83.4.196.93", "Linux 2.6.32.71", "Chrome/120.0.6099.71", "Firefox/115.0.2.1"],
    *["Servidor\n3.1.1.6 Procesamiento", "Véase 4.2.1.3.", "1.3.6.1.4.1.311", "v1.2.3.4"],
    *["192.168.1.10", "10.0.0.1", "127.0.0.1", "255.255.255.0", "fe80::1:2", "2001:db8::8:1"],
    *["12:30:45", "2020:12:31", "std::vector", "00:1A:2B:3C:4D:5E", "Juan 3:16", "pp. 612-345678"],
    *["logo@2x.png", "Hola amig@s.Hoy toca", "git@github.com:a/b.git", "react@18.2.0", "@ana.ruiz"],
    *["síguenos en @museo.es", "available at museo.org", "@property", "las cuentas @outlook.com"],
    *["https://diario.es/noticia/612345678.html", "Pedido nº 612345678", "Ref. 912345678"],
    *[
        "12345678A",
        "4242 4242 4242 4241",
        "ES92 2100 0418 4502 0005 1332",
        "4000 4500 5000 5500 6000",
    ],
    *["Anchos: 640 480 320", "768 512 256", "Aulas 601 602 603", "IMG_612345678.jpg"],
    *["10:30:45.12345678Z", "0.12345678Z", "1.612345678", "cliente_112345678.pdf"],
    *["sk-learn-es-una-biblioteca-de-python", "token = get_access_token_from_cache"],
    *["123e4567-e89b-12d3-a456-426614174000", "612 345 678 901 234 567", "1 2 3 4 5 6 7 8 9 10"],
    *[
        "Parciales: 8/15 16/19 17/10",
        "Boleslao (966/967-1025)",
        "1700000000",
        "x &= 912345678",
        "cudnn==9.28.1.4",
        "6 1 2 3 4 5 6 7 8",
    ],
    *[
        "Telefonía móvil\n6.1 2018\n6.2 2019",
        "doi:10.1016/S0012-821X(91)23450-8",
        "Soria 65 8 22 30 48",
    ],
]


@pytest.mark.parametrize("text", UNCHANGED)
def test_keeps_other_numbers_and_names(text):
    assert mask_texts([text]) == [text]


def make_mixed_texts(seed, count):
    generator = PersonalDataGenerator(seed)

    def make_piece():
        item = getattr(generator, f"make_{generator.choose(list(GENERATORS))}")()
        piece = generator.choose([item, generator.choose(UNCHANGED)])
        return piece + generator.choose([" y ", ", ", "; ", ".\n\nLuego ", "\n- ", " Tel. "])

    return ["".join(make_piece() for _ in range(5)) for _ in range(count)]


def test_masking_is_idempotent():
    masked = mask_texts(make_mixed_texts(seed=4, count=400))
    assert mask_texts(masked) == masked


def test_prefilters_do_not_change_the_result():
    generator = PersonalDataGenerator(seed=5)
    texts = [getattr(generator, f"make_{name}")() for name in GENERATORS for _ in range(100)]
    assert mask_texts(texts) == [mask_segment(text, ("es",)).text for text in texts]


def test_result_does_not_depend_on_other_rows():
    texts = [*make_mixed_texts(seed=6, count=20), "", "Tel.\n", "4567-8901", "\n"]
    assert mask_texts(texts) == [mask_texts([text])[0] for text in texts]


def test_null_and_empty_columns_have_no_findings():
    assert mask_column(pa.array([None, ""], pa.string()), ()) == {}
    assert mask_column(pa.array([], pa.string()), ()) == {}


@pytest.mark.parametrize(
    "unit",
    ["1", "1 ", "12.", "a@", "a.", "a@b.c", "(1)", "ES12 ", "sk-", "2a02:", "token=", "eyJ", "1\n"],
)
def test_time_is_linear_in_the_length_of_repetitive_input(unit):
    def measure_seconds(count):
        start = time.process_time()
        mask_segment("Tel. " + unit * count, ("es",))
        return time.process_time() - start

    assert measure_seconds(8000) < 20 * measure_seconds(1000) + 0.05
