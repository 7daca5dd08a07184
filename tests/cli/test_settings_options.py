"""`format_options` and the generated CLI options are inverses."""

import random
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import click
import pytest

from tokenmill.cli import app
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.dataset.settings import ShardSettings
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.fetch.settings import BookDownload, DumpDownload, FetchSettings
from tokenmill.settings import (
    Range,
    SettingError,
    Settings,
    format_options,
    get_setting_specs,
    setting,
)
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.sources.wikipedia.settings import WikipediaSettings
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings

STRINGS = [
    *("", "-", "--", "-x", "--help", "=", "a=b", '"a"', '"a"=b', '"', "\\", "a,b", " a ", "a\nb"),
    *("null", "None", "ñ日本", "$HOME", "~", "{x}", "pt", "ca", "latin-1", "cpu", "cuda:1"),
    *("eswiki", "20261201", "http://127.0.0.1/a?b=c"),
]


@dataclass(frozen=True, kw_only=True)
class ExampleSettings(Settings):
    """Combinations of type and default that no built-in stage has."""

    limit: Annotated[int, Range(-5, 5)] | None = 3
    label: str | None = "x"
    mode: Literal[1, 2, None] = 2
    words: list[str] = setting(["a"], "A list with a non-empty default.")
    switches: tuple[bool, ...] = (True,)
    flags: dict[str, bool] = setting({"a": True}, "A mapping with a non-empty default.")


def generate_scalar(rng, spec):
    if spec.choices:
        return rng.choice(spec.choices)
    if spec.value_type is bool:
        return rng.random() < 0.5
    if spec.value_type is str:
        return rng.choice(STRINGS)
    if spec.value_type not in (int, float):
        return rng.choice([False, {}, {"limit": 0.1, "words": ["=", '"']}])
    low, high = (spec.range.low, min(spec.range.high, 2**64)) if spec.range else (-2, 1000)
    number = rng.randint(low, high) if spec.value_type is int else rng.uniform(low, high)
    return rng.choice([number, spec.value_type(low)])


def generate_settings(rng, settings_class):
    """Return random valid settings."""
    settings = settings_class()
    for spec in get_setting_specs(settings_class):
        scalars = [generate_scalar(rng, spec) for _ in range(rng.randrange(3))]
        if spec.container is dict:
            value = {rng.choice(STRINGS): scalar for scalar in scalars}
        elif spec.container:
            value = spec.container(scalars)
        else:
            value = scalars[0] if scalars else None if spec.nullable else spec.default
        try:
            settings = replace(settings, **{spec.name: value})
        except SettingError:
            continue
    return settings


def parse_settings(command_line, arguments, settings_class):
    """Return the settings that the real command parses from `arguments`, without running it."""
    command, words = app, command_line.split()
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(click.Context(command), words)
    parsed = command.make_context("test", [*words, *arguments]).params
    is_secondary = "text_settings_field" in parsed and settings_class is TextSettings
    parameter = "text_settings" if is_secondary else "settings"
    return add_settings_options(settings_class, parameter)(lambda **kw: kw[parameter])(**parsed)


@pytest.mark.parametrize(
    ("command_line", "settings_class"),
    [
        ("extract wikipedia in -o out", WikipediaSettings),
        ("extract gutenberg in -o out", GutenbergSettings),
        ("extract text in -o out", TextSettings),
        ("filter in -o out", FilterSettings),
        ("dedup in -o out", DedupSettings),
        ("split in -o out", SplitSettings),
        ("train in -o out", TrainSettings),
        ("train in -o out", TextSettings),
        ("compare gpt2", EvaluateSettings),
        ("compare gpt2", TextSettings),
        ("shard in -t gpt2 -o out", ShardSettings),
        ("shard in -t gpt2 -o out", TextSettings),
        ("bench-embed in -o out", EmbedSettings),
    ],
)
@pytest.mark.slow
def test_settings_round_trip_through_their_command(command_line, settings_class):
    rng, changed_names = random.Random(0), set()
    specs = get_setting_specs(settings_class)
    for _ in range(150):
        expected = generate_settings(rng, settings_class)
        assert parse_settings(command_line, format_options(expected), settings_class) == expected
        changed_names |= {s.name for s in specs if getattr(expected, s.name) != s.default}
    assert changed_names == {spec.name for spec in specs}


@pytest.mark.parametrize(
    "settings_class", [ExampleSettings, FetchSettings, DumpDownload, BookDownload]
)
def test_settings_round_trip_through_a_generated_command(settings_class):
    command = click.command("test")(add_settings_options(settings_class)(lambda settings: settings))
    rng = random.Random(0)
    for _ in range(150):
        expected = generate_settings(rng, settings_class)
        assert command.main(format_options(expected), standalone_mode=False) == expected


def test_only_values_that_differ_from_the_command_defaults_are_formatted():
    assert format_options(TrainSettings(sample_mb=500)) == []
    settings = TrainSettings(special_tokens=("--x",), weights={"books": 2.0}, lines=True)
    assert format_options(settings) == ["--special=--x", "--weight=books=2.0", "--lines"]
    assert format_options(EvaluateSettings(probes=())) == [
        "--baseline=openai-community/gpt2",
        "--no-probes",
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("--language any", ()), ("--language es,ca --language pt", ("es", "ca", "pt"))],
)
def test_language_option_accepts_any_and_comma_separated_codes(arguments, expected):
    settings = parse_settings("filter in -o out", arguments.split(), FilterSettings)
    assert settings.languages == expected


@pytest.mark.parametrize(
    ("command_line", "settings_class", "message"),
    [
        ("train in -o out --weight books", TrainSettings, "expected SOURCE=N, got 'books'"),
        ("train in -o out --weight books=x", TrainSettings, "expected SOURCE=N, got 'books=x'"),
        ("compare gpt2 --probe a --no-probes", EvaluateSettings, "mutually exclusive"),
    ],
)
def test_invalid_options_are_usage_errors(command_line, settings_class, message):
    with pytest.raises(click.UsageError, match=message):
        parse_settings(command_line, [], settings_class)
