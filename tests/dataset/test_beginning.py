import json

import pytest
from support import write_documents, write_numeral_tokenizer
from tokenizers import Tokenizer

from tokenmill import TokenmillError, make_loader
from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.shards import Shards
from tokenmill.dataset.write import write_shards

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
BERT = {"type": "BertProcessing", "cls": ["<s>", 9], "sep": ["<|endoftext|>", 0]}


def create_template(*pieces, ids=(9,)):
    """Return a post-processor in which "A" is the text, and "<s>" stands for `ids`."""
    single = [{"Sequence" if p == "A" else "SpecialToken": {"id": p, "type_id": 0}} for p in pieces]
    return {
        "type": "TemplateProcessing",
        "single": single,
        "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}],
        "special_tokens": {"<s>": {"id": "<s>", "ids": list(ids), "tokens": ["<s>"] * len(ids)}},
    }


LLAMA_2 = create_template("<s>", "A")
LLAMA_3 = {"type": "Sequence", "processors": [BYTE_LEVEL, LLAMA_2]}


def write_tokenizer(directory, post_processor):
    """Write a numeral tokenizer that also has the special token `<s>`, with id 9."""
    path = write_numeral_tokenizer(directory, 9)
    spec = json.loads(path.read_text())
    spec["added_tokens"].append(spec["added_tokens"][0] | {"id": 9, "content": "<s>"})
    spec["model"]["vocab"]["<s>"] = 9
    path.write_text(json.dumps(spec | {"post_processor": post_processor}))
    return path


def write_rows(tokenizer, **options):
    directory = tokenizer.parent
    inputs = [write_documents(directory / "documents", ["2 3", "<s> 4"])]
    write_shards(inputs, tokenizer, directory / "shards", ShardSettings(shuffle=False, **options))
    [batch] = Shards(directory / "shards")
    return batch["input_ids"].to_pylist()


@pytest.mark.parametrize("is_saved_again", [False, True], ids=["format_1", "library_format"])
@pytest.mark.parametrize(
    ("post_processor", "prefix"),
    [
        (LLAMA_2, [9]),
        (LLAMA_3, [9]),
        (BERT, [9]),
        (create_template("A", "<s>"), []),
        (BYTE_LEVEL, []),
        (None, []),
    ],
)
def test_documents_begin_as_the_template_does(tmp_path, post_processor, prefix, is_saved_again):
    path = write_tokenizer(tmp_path, post_processor)
    if is_saved_again:
        Tokenizer.from_file(str(path)).save(str(path))
    assert write_rows(path) == [[*prefix, 2, 3, 0], [*prefix, 1, 4, 0]]
    assert Shards(tmp_path / "shards").manifest.beginning == next(iter(prefix), None)


def test_setting_overrides_the_template(tmp_path):
    assert write_rows(write_tokenizer(tmp_path, LLAMA_2), beginning=None)[0] == [2, 3, 0]
    path = write_tokenizer(tmp_path, None)
    assert write_rows(path, beginning="<s>")[0] == [9, 2, 3, 0]
    with pytest.raises(TokenmillError, match=r"beginning: .* has no token '<bos>'"):
        write_rows(path, beginning="<bos>")


def test_template_with_two_leading_tokens_requires_the_setting(tmp_path):
    with pytest.raises(TokenmillError, match=r"2 tokens.*--beginning"):
        write_rows(write_tokenizer(tmp_path, create_template("<s>", "A", ids=(9, 9))))


@pytest.mark.parametrize("beginning", ["<s>", "<|endoftext|>"])
def test_positions_restart_at_the_beginning_token(tmp_path, beginning):
    write_rows(write_tokenizer(tmp_path, None), beginning=beginning)
    [(_, _, positions)] = make_loader(tmp_path / "shards", 7, position_ids=True)
    assert positions.tolist() == [[0, 1, 2, 3, 0, 1, 2]]
