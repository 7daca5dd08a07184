"""Small tokenizers with the layouts of published ones, to extend."""

import json

from support import write_documents

from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer

BYTE_LEVEL_KINDS = ["gpt2-style", "smollm2", "llama3"]
#: Llama 2's first tokenizer.json has normalizers, and its second a Metaspace that does not split.
BASE_KINDS = [*BYTE_LEVEL_KINDS, "llama2-prepend", "llama2-metaspace", "metaspace"]
CHAT_TEMPLATE = "{% for message in messages %}<s>{{ message.content }}</s>{% endfor %}"
LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def write_base_tokenizer(directory, kind, texts):
    """Train a few merges on `texts`, rewrite the result in the layout `kind`, and return it."""
    is_byte_level = kind in BYTE_LEVEL_KINDS
    settings = TrainSettings(
        model="byte-bpe" if is_byte_level else "char-bpe",
        split="gpt2",
        vocab_size=300 if is_byte_level else 90,
        special_tokens=("<unk>", "<s>", "</s>"),
        chat_template=CHAT_TEMPLATE,
    )
    path = directory / "tokenizer.json"
    train_tokenizer([write_documents(directory / "text", texts)], path, settings)
    path.with_suffix(".training.json").unlink()
    spec = json.loads(path.read_bytes())
    (_rewrite_byte_level if is_byte_level else _rewrite_sentencepiece)(spec, kind)
    if kind.startswith("llama"):
        _add_beginning_token(spec)
    path.write_text(json.dumps(spec))
    return path


def _rewrite_byte_level(spec, kind):
    model, byte_level = spec["model"], spec["pre_tokenizer"]
    special_tokens, names = list(model["vocab"])[:3], list(model["vocab"])[3:]
    if kind == "gpt2-style":
        del model["type"], byte_level["use_regex"]
        model["merges"] = list(map(" ".join, model["merges"]))
        _assign_ids(spec, names + special_tokens)
    elif kind == "smollm2":
        digits = {"type": "Digits", "individual_digits": True}
        spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [digits, byte_level]}
        _assign_ids(spec, special_tokens + [name for name in names if name != "Ą"])  # byte 4
    else:  # with Qwen's normalizer, and an added token that is not special
        split = {"type": "Split", "pattern": {"Regex": LLAMA3_PATTERN}, "behavior": "Isolated"}
        steps = [split | {"invert": False}, byte_level | {"use_regex": False}]
        spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
        spec["normalizer"] = {"type": "NFC"}
        spec["added_tokens"].append(spec["added_tokens"][0] | {"content": "   ", "special": False})
        names += ["Ġembargo", "ĠMad"]  # no merge forms these
        _assign_ids(spec, [*names, *special_tokens, "   "])
        model.update(ignore_merges=True, vocab={name: model["vocab"][name] for name in names})


def _rewrite_sentencepiece(spec, kind):
    model, has_byte_fallback = spec["model"], kind != "metaspace"
    merges = [[name.replace(" ", "▁") for name in pair] for pair in model["merges"]]
    names = [name.replace(" ", "▁") for name in model["vocab"]]
    if has_byte_fallback:
        names = [*names[:3], *(f"<0x{byte:02X}>" for byte in range(256)), *names[3:]]
        names = [name for name in names if "\n" not in name]
        merges = [pair for pair in merges if "\n" not in "".join(pair)]
    _assign_ids(spec, names)
    model.update(merges=merges, byte_fallback=has_byte_fallback, fuse_unk=True)
    decoders = [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
        {"type": "Strip", "content": " ", "start": 1, "stop": 0},
    ]
    spec["decoder"] = {"type": "Sequence", "decoders": decoders}
    if kind == "llama2-prepend":
        replace = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
        normalizers = [{"type": "Prepend", "prepend": "▁"}, replace]
        spec.update(normalizer={"type": "Sequence", "normalizers": normalizers}, pre_tokenizer=None)
    else:
        options = {"replacement": "▁", "prepend_scheme": "first", "split": kind == "metaspace"}
        spec["pre_tokenizer"] = {"type": "Metaspace", **options}


def _assign_ids(spec, names):
    spec["model"]["vocab"] = {name: token_id for token_id, name in enumerate(names)}
    for token in spec["added_tokens"]:
        token["id"] = names.index(token["content"])


def _add_beginning_token(spec):
    beginning = {"SpecialToken": {"id": "<s>", "type_id": 0}}
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    ids = [token["id"] for token in spec["added_tokens"] if token["content"] == "<s>"]
    spec["post_processor"] = {
        "type": "TemplateProcessing",
        "single": [beginning, first],
        "pair": [beginning, first, beginning, second],
        "special_tokens": {"<s>": {"id": "<s>", "ids": ids, "tokens": ["<s>"]}},
    }
