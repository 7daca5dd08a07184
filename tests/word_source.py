"""A source of known entropy, and two tokenizers for it.

Each word is one of eight, with equal probability, and has three letters and a space. So the text
has exactly 3 bits per 4 bytes.
"""

import json
import random

from support import write_documents

from tokenmill.tokenizer.byte_alphabet import BYTE_ORDER, bytes_to_token
from tokenmill.tokenizer.patterns import GPT2_PATTERN
from tokenmill.tokenizer.specs import build_byte_bpe_spec

WORDS = ["abc", "def", "ghi", "jkl", "mno", "pqr", "stu", "vwx"]
BITS_PER_BYTE = 3 / 4


def generate_text(seed, word_count):
    return " ".join(random.Random(seed).choices(WORDS, k=word_count))


def write_split(directory, train_words=50_000):
    write_documents(directory / "train", [generate_text(0, train_words)], "words")
    write_documents(directory / "validation", [generate_text(1, 2000)], "words")
    return directory


def write_tokenizer(path, words=(), pattern=GPT2_PATTERN):
    """Write a tokenizer of the 256 bytes and of each of `words` with its leading space."""
    tokens = [bytes_to_token(f" {word}".encode()) for word in words]
    merges = [(token[:index], token[index]) for token in tokens for index in range(1, len(token))]
    entries = [*bytes_to_token(BYTE_ORDER), *map("".join, merges)]
    vocab = {token: token_id for token_id, token in enumerate(entries)}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(build_byte_bpe_spec(vocab, merges, [], pattern)))
    return path
