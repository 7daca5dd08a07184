"""Seeded generators of prose-like text that has no accidental duplicates."""

import random

_SYLLABLES = [
    onset + vowel + coda
    for onset in ["b", "c", "d", "f", "g", "j", "l", "m", "n", "p", "r", "s", "t", "v", "tr", "ñ"]
    for vowel in "aaeeiouaeoó"
    for coda in ["", "", "", "n", "r", "s"]
]


class SpanishGenerator:
    space, full_stop = " ", "."

    def __init__(self, seed=0):
        self.random = random.Random(seed)

    def make_word(self):
        return "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3)))

    def make_words(self, count):
        return [self.make_word() for _ in range(count)]

    def make_sentence(self):
        return (
            self.space.join(self.make_words(self.random.randint(8, 16))).capitalize()
            + self.full_stop
        )

    def make_paragraph(self, sentence_count=4):
        return self.space.join(self.make_sentence() for _ in range(sentence_count))

    def make_paragraphs(self, count):
        return [self.make_paragraph() for _ in range(count)]

    def make_text(self, paragraph_count=5):
        return join_paragraphs(*self.make_paragraphs(paragraph_count))


class ChineseGenerator(SpanishGenerator):
    space, full_stop = "", "。"

    def make_word(self):
        return "".join(chr(self.random.randrange(0x5400, 0x6000)) for _ in range(2))


def join_paragraphs(*paragraphs):
    return "\n\n".join(paragraphs)
