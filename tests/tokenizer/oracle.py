"""A reference server on tokenizers 0.23 and transformers: one JSON request per line."""

import json
import sys
from collections import Counter
from itertools import pairwise

import regex
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers


def train_bpe(path, texts, **options):
    """Return the model that `tokenizers` learns with the pre-tokenizer and tokens of `path`."""
    template = Tokenizer.from_file(path)
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = template.pre_tokenizer
    byte_level = "ByteLevel" in repr(template.decoder)
    trainer = trainers.BpeTrainer(
        special_tokens=[
            token.content for _, token in sorted(template.get_added_tokens_decoder().items())
        ],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet() if byte_level else [],
        show_progress=False,
        **options,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return json.loads(tokenizer.to_str())["model"]


def continue_bpe(path, texts, merge_count, pattern=None):
    """Return the merges of a naive continued BPE. `pattern` selects parts of the base's pieces."""
    base = Tokenizer.from_file(path)
    words = Counter()
    for text in texts:
        text = base.normalizer.normalize_str(text) if base.normalizer else text
        spans = base.pre_tokenizer.pre_tokenize_str(text) if base.pre_tokenizer else [(text, None)]
        for piece, _ in spans:
            for part in regex.findall(pattern, piece) if pattern else [piece]:
                words[tuple(token.value for token in base.model.tokenize(part))] += 1
    ids, merges = base.get_vocab(), []
    while len(merges) < merge_count:
        pairs = Counter()
        for word, count in words.items():
            for pair in pairwise(word):
                if "".join(pair) not in ids and "<0x0A>" not in pair:
                    pairs[pair] += count
        best = min(pairs, key=lambda pair: (-pairs[pair], ids[pair[0]], ids[pair[1]]))
        ids["".join(best)] = len(ids)
        merges.append(best)
        words = {_apply_merge(word, best): count for word, count in words.items()}
    return merges


def _apply_merge(word, pair):
    tokens = list(word)
    for index in range(len(tokens) if pair[0] in word else 0):
        if tuple(tokens[index : index + 2]) == pair:
            tokens[index : index + 2] = ["".join(pair)]
    return tuple(tokens)


def encode_pieces(path, pieces):
    """Return the ids that the model alone, without normalizer and pre-tokenizer, gives `pieces`."""
    model = Tokenizer.from_file(path).model
    return [[token.id for token in model.tokenize(piece)] for piece in pieces]


def load_chat_template(directory):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(directory).chat_template


def split_texts(pattern, texts):
    splitter = pre_tokenizers.Split(Regex(pattern), "isolated")
    return [[piece for piece, _ in splitter.pre_tokenize_str(text)] for text in texts]


def encode_texts(path, texts):
    tokenizer = Tokenizer.from_file(path)
    ids = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    return {"ids": ids, "decoded": tokenizer.decode_batch(ids, skip_special_tokens=False)}


def encode_with_transformers(directory, texts):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(directory)
    ids = tokenizer(texts)["input_ids"]
    return {
        "ids": ids,
        "decoded": [tokenizer.decode(row) for row in ids],
        "roles": tokenizer.special_tokens_map,
        "size": len(tokenizer),
    }


def get_package_directory():
    return sys.modules["tokenizers"].__path__[0]


for line in sys.stdin:
    name, arguments = json.loads(line)
    print(json.dumps(globals()[name](**arguments)), flush=True)
