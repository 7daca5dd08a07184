"""`extend-model` and the example, with transformers: model_runs.py DIR. Writes DIR/results.json.

DIR has the tokenizers `base`, `extended` and `unrelated`.
"""

import io
import json
import runpy
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

import torch
import transformers

from tokenmill.cli import app
from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.extend_model import list_token_parameters

ROOT = Path(sys.argv[1])
BASE, EXTENDED = (
    transformers.AutoTokenizer.from_pretrained(ROOT / n) for n in ("base", "extended")
)
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SIZES |= {"num_attention_heads": 2, "vocab_size": len(BASE)}
CONFIGS = {
    "tied": transformers.LlamaConfig(**SIZES, tie_word_embeddings=True, dtype="bfloat16"),
    "untied-with-bias": transformers.PhiConfig(**SIZES, tie_word_embeddings=False),
    "spare-rows": transformers.LlamaConfig(**SIZES | {"vocab_size": len(EXTENDED) + 5}),
}


def run_command(model, tokenizer, output_directory):
    """Return the command's output or error message."""
    arguments = [ROOT / model, "--tokenizer", ROOT / tokenizer, "-o", ROOT / output_directory]
    with redirect_stdout(io.StringIO()) as output:
        try:
            app(["extend-model", *map(str, arguments)], standalone_mode=False)
        except TokenmillError as error:
            print(error)
    return output.getvalue()


def list_old_ids(token_id):
    piece = EXTENDED.convert_ids_to_tokens(token_id)
    return [token.id for token in BASE.backend_tokenizer.model.tokenize(piece)]


@torch.no_grad()
def save_base_model(name, config):
    base = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in list_token_parameters(base):
        parameter.normal_(0, 0.02)
    base.save_pretrained(ROOT / name)
    shutil.copytree(ROOT / "base", ROOT / name, dirs_exist_ok=True)
    return base


@torch.no_grad()
def compare_models(name, config):
    base = save_base_model(name, config)
    output = run_command(name, "extended", f"{name}-out")
    model = transformers.AutoModelForCausalLM.from_pretrained(ROOT / f"{name}-out")
    tokenizer = transformers.AutoTokenizer.from_pretrained(ROOT / f"{name}-out")
    old_ids = [[i] if i < len(BASE) else list_old_ids(i) for i in range(len(EXTENDED))]
    pairs = zip(list_token_parameters(base), list_token_parameters(model), strict=True)
    return {
        "output": output,
        "row_errors": [
            max(
                (new[i] - old[ids].float().mean(0).to(old.dtype)).abs().max().item()
                for i, ids in enumerate(old_ids)
            )
            for old, new in pairs
        ],
        "logit_count": model(**tokenizer("el año", return_tensors="pt")).logits.shape[-1],
        "dtype": str(model.dtype),
        "is_same_tokenizer": tokenizer("el año 中 12") == EXTENDED("el año 中 12"),
        "chat_template": tokenizer.chat_template,
    }


def run_example():
    options = ["--new-tokens=50", "--steps=30", "--context=16", "--learning-rate=0.02"]
    repository = Path(__file__).parents[2]
    paths = [repository / "workflow/sample/books", "-o", ROOT / "example", "--model", ROOT / "tied"]
    script = repository / "examples/continued_pretraining.py"
    sys.argv[1:] = [*map(str, paths), *options]
    with redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(script), run_name="__main__")
    return output.getvalue().splitlines()[-1]


if __name__ == "__main__":
    results = {name: compare_models(name, config) for name, config in CONFIGS.items()}
    row_count = len(BASE) - 1
    save_base_model("missing-row", transformers.LlamaConfig(**SIZES | {"vocab_size": row_count}))
    results["missing-row"] = run_command("missing-row", "extended", "missing-row-out")
    results["again"] = run_command("tied", "extended", "tied-out")
    results["unrelated"] = run_command("tied", "unrelated", "unrelated-out")
    results["other-model"] = run_command("tied", "extended", "spare-rows")
    (ROOT / "spare-rows/model.safetensors").write_bytes(b"truncated")
    results["corrupt"] = run_command("spare-rows", "extended", "corrupt-out")
    results["example"] = run_example()
    (ROOT / "results.json").write_text(json.dumps(results))
