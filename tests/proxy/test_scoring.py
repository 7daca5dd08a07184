import json
import math
import subprocess

import pytest
import torch

from tokenmill.proxy.scoring import count_bits

#: Prints the bits of three windows by `count_bits`, and by the loss of transformers' GPT-2.
SCORE_GPT2 = """
import json, math, sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tokenmill.proxy.encoding import encode_passages
from tokenmill.proxy.scoring import count_bits
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.pretrained import resolve_tokenizer_path

name, text, context = "openai-community/gpt2", sys.argv[1], 16
try:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name)
except OSError:
    sys.exit(77)
with resolve_tokenizer_path(name) as path:
    encoder = Encoder(path)
actual = count_bits(
    lambda ids: model(ids.clamp(max=tokenizer.eos_token_id)).logits,
    torch.tensor(encode_passages(encoder, [text]).tokens.tolist()),
    separator=encoder.size,
    context=context,
    batch_size=2,
)
ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer(text)["input_ids"]]])
windows = [ids[:, start : start + context + 1] for start in range(0, ids.shape[1] - 1, context)]
with torch.no_grad():
    nats = sum(model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) for ids in windows)
print(json.dumps({"actual": actual, "expected": nats / math.log(2), "windows": len(windows)}))
"""


@pytest.mark.parametrize(("context", "batch_size"), [(1, 1), (7, 3), (100, 1), (500, 4)])
def test_uniform_model_costs_the_logarithm_of_its_size_per_token(context, batch_size):
    ids = torch.randint(31, (101,), generator=torch.Generator().manual_seed(0))
    ids[[0, 40, 41, 100]] = 31
    bits = count_bits(
        lambda inputs: torch.zeros(*inputs.shape, 32),
        ids,
        separator=31,
        context=context,
        batch_size=batch_size,
    )
    assert bits == pytest.approx(97 * 5)


@pytest.mark.parametrize("seed", range(5))
def test_bits_equal_a_sum_over_single_tokens(seed):
    generator = torch.Generator().manual_seed(seed)
    table, context = torch.randn(9, 9, generator=generator), 3 + seed
    ids = torch.cat([torch.tensor([8]), torch.randint(9, (50 + seed,), generator=generator)])
    expected = 0.0
    for index in range(1, len(ids)):
        window_start = (index - 1) // context * context
        logits = table[ids[window_start:index]].sum(0)
        expected -= 0 if ids[index] == 8 else math.log2(logits.softmax(0)[ids[index]])
    bits = count_bits(
        lambda inputs: table[inputs].cumsum(1), ids, separator=8, context=context, batch_size=4
    )
    assert bits == pytest.approx(expected, rel=1e-5)


@pytest.mark.slow
def test_bits_equal_the_loss_of_transformers_for_gpt2(transformers_python):
    text = "El año pasado, la niña cruzó el río a nado. ¿Quién lo habría dicho? Nadie en el pueblo."
    completed = subprocess.run(
        [transformers_python, "-c", SCORE_GPT2, text], capture_output=True, text=True
    )
    if completed.returncode == 77:
        pytest.skip("needs openai-community/gpt2 from the Hugging Face Hub")
    assert completed.returncode == 0, completed.stderr
    result = json.loads(completed.stdout.splitlines()[-1])
    assert result["windows"] == 3
    assert result["actual"] == pytest.approx(result["expected"], rel=1e-5)
