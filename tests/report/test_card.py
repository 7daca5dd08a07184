import json
import os
import re
import subprocess
from dataclasses import replace

import pytest
from harness import ensure_peer_python
from huggingface_hub import DatasetCard
from ruamel.yaml import YAML

from tokenmill.dataset.manifest import Manifest
from tokenmill.dataset.settings import MixSettings, ShardSettings
from tokenmill.dataset.shards import Shards
from tokenmill.dataset.write import write_shards
from tokenmill.report.card import get_license_metadata, write_card
from tokenmill.report.shard_stats import compute_document_lengths


@pytest.fixture(scope="module")
def card(pipeline_run):
    write_card(
        pipeline_run.report_inputs.dataset,
        pipeline_run.provenance,
        pipeline_run.root / "shards/README.md",
    )
    return DatasetCard.load(pipeline_run.root / "shards/README.md")


@pytest.mark.slow
def test_datasets_loads_both_splits_through_the_card(pipeline_run, card, tmp_path):
    script = (
        "import datasets, json, sys;"
        "splits = datasets.load_dataset(sys.argv[1], cache_dir=sys.argv[2]);"
        "print(json.dumps({name: sum(map(len, splits[name]['input_ids'])) for name in splits}))"
    )
    command = [ensure_peer_python("datasets"), "-c", script, pipeline_run.root / "shards", tmp_path]
    stdout = subprocess.check_output(command, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    shards = pipeline_run.report_inputs.dataset.shards
    assert json.loads(stdout) == {
        split_name: Manifest.load(shards[split_name]).token_count for split_name in shards
    }


def test_card_contains_hub_metadata_and_settings(pipeline_run, card):
    assert (card.data.language, card.data.license) == (["es", "no"], ["other"])
    assert card.data.size_categories == ["n<1K"]
    settings = card.text.partition("in another order.\n\n")[2]
    assert all(line.startswith("    ") for line in settings.splitlines() if line)
    assert f"    {'ab' * 32}  {pipeline_run.markup}\n" in card.text
    assert YAML(typ="safe").load(settings) == pipeline_run.provenance.settings


def test_user_text_is_not_interpreted_as_markdown(card):
    [row] = [line for line in card.text.splitlines() if "img" in line and line.startswith("|")]
    assert row.replace(r"\|", "").count("|") == 5
    assert not set(row.replace(r"\<", "").replace(r"\[", "")) & set("<[")


LOAD_SCRIPT = """
import datasets, json, sys
for line in sys.stdin:
    rows = datasets.load_dataset(line.strip(), split="train", cache_dir=sys.argv[1])
    print(json.dumps(rows.to_dict()["input_ids"]), flush=True)
"""


@pytest.mark.slow
def test_datasets_returns_the_current_shards_in_two_projects_and_after_a_rerun(
    pipeline_run, tmp_path
):
    command = [ensure_peer_python("datasets"), "-c", LOAD_SCRIPT, tmp_path / "cache"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as loader:
        for project, tokenizer in [("first", "main"), ("second", "old"), ("first", "chars")]:
            root = tmp_path / project / "data/shards"
            shards = {split: root / split for split in ("train", "validation")}
            for split, directory in shards.items():
                tokenizer_path = pipeline_run.root / tokenizer / "tokenizer.json"
                write_shards(
                    [pipeline_run.root / "split" / split],
                    tokenizer_path,
                    directory,
                    ShardSettings(),
                )
            dataset = replace(pipeline_run.report_inputs.dataset, shards=shards)
            write_card(dataset, pipeline_run.provenance, root / "README.md")
            expected = [
                row for batch in Shards(root / "train") for row in batch["input_ids"].to_pylist()
            ]
            for directory in (root, root / "train"):
                print(directory, file=loader.stdin, flush=True)
                is_current = json.loads(loader.stdout.readline()) == expected
                assert is_current, directory


@pytest.mark.parametrize(
    ("licenses", "expected_identifiers", "expected_name"),
    [
        ({"CC BY-SA 4.0"}, ["cc-by-sa-4.0"], None),
        ({""}, ["unknown"], None),
        ({"CC BY 2.5", "CC BY 4.0"}, ["cc-by-2.5", "cc-by-4.0"], "cc-by-2.5-and-cc-by-4.0"),
        ({"Public domain in the USA"}, ["other"], "public-domain-in-the-usa"),
        ({"CC BY-SA 4.0", "Mine!"}, ["cc-by-sa-4.0", "other"], "cc-by-sa-4.0-and-mine"),
        ({"版权所有"}, ["other"], "custom"),
        ({"All rights reserved " * 5, ""}, ["other", "unknown"], "mixed"),
    ],
)
def test_license_metadata(licenses, expected_identifiers, expected_name):
    metadata = get_license_metadata(licenses)
    assert metadata["license"] == expected_identifiers
    assert metadata.get("license_name") == expected_name
    assert metadata.get("license_link") == (expected_name and "LICENSE.md")


def test_license_link_names_a_file_with_the_source_table(pipeline_run, tmp_path):
    card_path, license_path = tmp_path / "README.md", tmp_path / "LICENSE.md"
    write_card(
        pipeline_run.report_inputs.dataset,
        pipeline_run.provenance,
        card_path,
        license_path=license_path,
    )
    card = DatasetCard.load(card_path)
    assert re.fullmatch(r"[a-z0-9.-]+", card.data.license_name)
    table = "|" + (tmp_path / card.data.license_link).read_text().partition("|")[2]
    assert "| cartas |" in table
    assert f"## Sources and licences\n\n{table}\n## " in card.text


def test_card_and_report_give_tokens_and_passes_by_source(pipeline_run, tmp_path):
    dataset, root = pipeline_run.report_inputs.dataset, pipeline_run.root
    mix = MixSettings(weights={"cartas": 3})
    arguments = [root / "split/train"], root / "main", tmp_path / "train"
    manifest = write_shards(*arguments, ShardSettings(beginning="<s>"), mix=mix)
    weighted = replace(dataset, shards=dataset.shards | {"train": tmp_path / "train"})
    write_card(weighted, pipeline_run.provenance, tmp_path / "README.md")
    text = (tmp_path / "README.md").read_text()
    assert f"| cartas | {manifest.document_count} | {manifest.token_count:,} | 100.0% | 3 |" in text
    assert f"begin with the id {manifest.beginning} and end in" in text
    [lengths] = compute_document_lengths([tmp_path / "train"]).values()
    assert 3 * lengths.sum() == manifest.token_count
    page = (root / "results/report.html").read_text().partition("The training mix")[2]
    cells = re.findall(r"<td[^>]*>(.*?)</td>", page.partition("</table>")[0])
    token_count = Manifest.load(dataset.shards["train"]).token_count
    assert cells == ["cartas", "100%", "1", f"{token_count:,}", "<b>100%</b>"]
