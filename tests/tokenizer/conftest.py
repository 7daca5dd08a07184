import json
import random
import subprocess
from itertools import count
from pathlib import Path

import pytest
from harness import ensure_peer_python
from peers import TOKENIZERS_023
from support import write_documents

from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer

COMMON_WORDS = (
    "de la que el en y a los sin embargo por lo tanto año niño atención corazón qué Madrid ONU"
)
# A character of every class that the patterns distinguish, and their special-cased strings.
EDGE_CASES = [
    *"aaesStmdDǅʰ中ñÑ\u0301\u093fह12٣½Ⅷ  \t\n\n\r\u00a0\u2028\u3000\u0085\x1c\0",
    *"''/.,¿—。😀\u200dſΣİ\U000e0100",
    *["'s", "'LL", "'re", "'Ve", " de", " la", "\r\n", "1234"],
]


@pytest.fixture(scope="session")
def oracle():
    """A function that calls a function of oracle.py by name."""
    python = ensure_peer_python(*TOKENIZERS_023)
    command = [python, "-I", Path(__file__).with_name("oracle.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def call_oracle(name, **arguments):
            print(json.dumps([name, arguments], default=str), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield call_oracle


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """A function that trains on a list of texts or a path, and returns the tokenizer's path."""
    root, run_indices = tmp_path_factory.mktemp("tokenizers"), count()

    def run_training(corpus, worker_count=None, **settings):
        directory = root / str(next(run_indices))
        inputs = corpus if isinstance(corpus, Path) else write_documents(directory / "in", corpus)
        output_path = directory / "out/tokenizer.json"
        train_tokenizer([inputs], output_path, TrainSettings(**settings), jobs=worker_count)
        return output_path

    return run_training


@pytest.fixture(scope="session")
def prose():
    """Documents of Spanish words in a seeded order, with synthetic words for a long tail."""
    rng, common_words = random.Random(1), COMMON_WORDS.split()

    def make_word():
        synthetic_word = "".join(rng.choices(["ca", "sa", "ción", "ri", "to", "me", "ñe"], k=3))
        return rng.choice(
            [synthetic_word, str(rng.randrange(3000)), *rng.choices(common_words, k=8)]
        )

    def make_sentence():
        return rng.choice(["{}.", "¿{}?", "—{},"]).format(" ".join(make_word() for _ in range(9)))

    return [
        "\n\n".join(f"{make_sentence()} {make_sentence()}" for _ in range(10)) for _ in range(60)
    ]


@pytest.fixture(scope="session")
def edge_cases():
    rng = random.Random(2)
    return ["".join(rng.choices(EDGE_CASES, k=rng.randint(1, 25))) for _ in range(8000)]


@pytest.fixture(scope="session", params=["byte-bpe", "char-bpe", "superword", "word"])
def any_model(request, train, prose, edge_cases):
    special_tokens = ("<s>", "</s>", "<pad>", "<año>")
    return train(
        prose + edge_cases[:500], model=request.param, vocab_size=900, special_tokens=special_tokens
    )
