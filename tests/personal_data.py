"""A seeded generator of invented personal data, in the spellings that web pages use.

Keys are assembled here at run time, so that no file of the repository contains one.
"""

import random
import string

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType
from stdnum import luhn
from stdnum.iso7064 import mod_97_10

ALPHANUMERIC = string.ascii_letters + string.digits
DNI_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"
NAMES = ["ana", "j.perez", "maria_lopez82", "Iñaki.Ruiz", "ventas+web", "o'neill", "INFO", "иван"]
DOMAINS = ["gmail.com", "correo.uva.es", "mi-tienda.co.uk", "españa.es", "Museo.ORG", "почта.рф"]
PHONE_REGIONS = ["ES", "MX", "AR", "CO", "US", "GB", "DE", "FR", "BR", "IN", "CN", "JP", "RU", "EG"]
IBAN_FORMATS = {"ES": "9" * 20, "DE": "9" * 18, "FR": "9" * 23, "GB": "AAAA" + "9" * 14}
IBAN_FORMATS |= {"NL": "AAAA" + "9" * 10, "IT": "A" + "9" * 22, "NO": "9" * 11, "PT": "9" * 21}


class PersonalDataGenerator:
    """Each `make_` method returns one item as a string."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choose = self.random.choice

    def make_characters(self, length, alphabet=string.digits):
        return "".join(self.random.choices(alphabet, k=length))

    def join_groups(self, value, sizes, separators):
        characters = iter(value)
        groups = (
            "".join(c for _, c in zip(range(size), characters, strict=False)) for size in sizes
        )
        return self.choose(separators).join(filter(None, groups))

    def vary_script(self, value):
        """Sometimes write the digits as Arabic, Persian, Devanagari, Thai or full-width ones."""
        zero = self.choose([0x30] * 15 + [0x660, 0x6F0, 0x966, 0xE50, 0xFF10])
        return value.translate({0x30 + digit: zero + digit for digit in range(10)})

    def make_email(self):
        name, domain = self.choose(NAMES), self.choose(DOMAINS)
        spellings = [("@", ".")] * 8 + [("＠", "."), ("%40", "."), ("\u200b@", "."), ("(at)", ".")]
        spellings += [(" [at] ", " [dot] "), ("[arroba]", "."), (" (arroba) ", " (punto) ")]
        if domain.endswith(("com", "es")):
            spellings += [(" @ ", "."), (" arroba ", " punto "), (" at ", " dot ")]
        at_sign, dot = self.choose(spellings)
        return name + at_sign + domain.replace(".", dot)

    def make_valid_number(self, region):
        kind = self.choose([PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE])
        example = phonenumbers.example_number_for_type(region, kind)
        prefix = phonenumbers.format_number(example, PhoneNumberFormat.E164)[:-6]
        while True:
            number = phonenumbers.parse(prefix + self.make_characters(6))
            if phonenumbers.is_valid_number(number):
                return number

    def make_international_phone(self):
        number = self.make_valid_number(self.choose(PHONE_REGIONS))
        formatted = phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL)
        code, *groups = formatted[1:].replace("-", " ").split()
        separator = self.choose([" ", " ", "", "-", ".", "\xa0", "\u2011"])
        prefix = self.choose(["+{}", "+{}", "(+{})", "00{}", "+ {}", "+({})", "＋{}"]).format(code)
        return self.vary_script(prefix + self.choose([separator, " "]) + separator.join(groups))

    def make_national_phone(self, region="ES"):
        number = self.make_valid_number(region)
        formatted = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
        if region == "ES":
            sizes = self.choose([(3, 3, 3), (3, 2, 2, 2), (2, 3, 2, 2), (3, 6), (2, 7)])
            separators = [" ", " ", "-", "", "\xa0"] + ["."] * (len(sizes) > 3)
            formatted = self.join_groups(formatted.replace(" ", ""), sizes, separators)
        return self.vary_script(formatted)

    def make_ip_address(self):
        if self.random.random() < 0.7:
            first = self.choose([octet for octet in range(1, 224) if octet not in (10, 100, 127)])
            return ".".join(map(str, [first, *self.random.choices(range(1, 255), k=3)]))
        groups = [f"{self.random.randrange(1, 1 << 16):x}" for _ in range(6)]
        tail = self.choose([":".join(groups), f"{groups[0]}::{groups[1]}", ":" + groups[0]])
        return self.choose([str.lower, str.upper])(self.choose(["2a02:9130:", "2607:f8b0:"]) + tail)

    def make_iban(self):
        country = self.choose(list(IBAN_FORMATS))
        alphabets = {"9": string.digits, "A": string.ascii_uppercase}
        account = "".join(self.choose(alphabets[symbol]) for symbol in IBAN_FORMATS[country])
        iban = country + mod_97_10.calc_check_digits(account + country) + account
        sizes = self.choose([[4] * 7, [4] * 7, (4, 4, 4, 2, 20), (4, 30), (2, 2, 4, 4, 20)])
        spelled = self.join_groups(iban, sizes, [" ", " ", "", "-", ".", "\xa0"])
        return self.choose([spelled] * 5 + [spelled.lower()])

    def make_card(self):
        prefix, length = self.choose([("4", 16), ("53", 16), ("2223", 16), ("37", 15), ("62", 16)])
        digits = prefix + self.make_characters(length - len(prefix) - 1)
        digits += luhn.calc_check_digit(digits)
        sizes = (4, 6, 5) if length == 15 else (4, 4, 4, 4)
        return self.vary_script(self.join_groups(digits, sizes, [" ", "-", "", " - ", "\u2009"]))

    def make_national_id(self):
        number = self.random.randrange(10**6, 10**7)
        if self.random.random() < 0.6:
            number += self.random.randrange(8) * 10**7
            digits = self.choose([f"{number:08}", f"{number:,}".replace(",", ".")])
        else:
            index = self.random.randrange(3)
            digits = "XYZ"[index] + self.choose(["", "-"]) + str(number)
            number += index * 10**7
        letter = DNI_LETTERS[number % 23]
        return digits + self.choose([letter, letter, f"-{letter}", f" {letter}", letter.lower()])

    def make_api_key(self):
        base32, hexadecimal = string.ascii_uppercase + "234567", "0123456789abcdef"
        prefix_parts, length, alphabet = self.choose(
            [
                (["AK", "IA"], 16, base32),
                (["gh", "p_"], 36, ALPHANUMERIC),
                (["github", "_pat_"], 82, ALPHANUMERIC + "_"),
                (["gl", "pat-"], 20, ALPHANUMERIC),
                (["AI", "za"], 35, ALPHANUMERIC + "-_"),
                (["h", "f_"], 34, string.ascii_letters),
                (["s", "k-"], 48, ALPHANUMERIC),
                (["s", "k-proj-"], 100, ALPHANUMERIC + "-_"),
                (["s", "k_live_"], 24, ALPHANUMERIC),
                (["xo", "xb-", self.make_characters(12), "-"], 24, ALPHANUMERIC),
                (["S", "K"], 32, hexadecimal),
                (
                    ["ey", "J", self.make_characters(30, ALPHANUMERIC), ".ey", "Jzd."],
                    43,
                    ALPHANUMERIC,
                ),
            ]
        )
        return "".join(prefix_parts) + self.make_characters(length, alphabet)
