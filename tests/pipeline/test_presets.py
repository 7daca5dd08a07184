import bz2
import os
import re
import subprocess
import sys

import pytest
from loopback import Server
from ruamel.yaml import YAML
from support import ROOT, load_documents, run_tokenmill

from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.pipeline.params import Pretrained, load_params
from tokenmill.pipeline.presets import render_params, select_preset
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.wikipedias import TABLE_PATH, find_wikipedia
from tokenmill.pipeline.yaml_editing import dump_yaml, load_yaml, merge_changes

PARAMS = (ROOT / "params.yaml").read_text()
PRESETS = sorted(path.stem for path in (ROOT / "workflow/presets").glob("*.yaml"))
load = YAML(typ="safe").load


def load_preset_params(directory, **choice):
    create_project(directory, **choice)
    return load_params(path=directory / "params.yaml")


def render_preset(name):
    return render_params(ROOT, select_preset(ROOT, name, None, {}))


def merge_dicts(base, changes):
    """A reference implementation of the overlay, on parsed values."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    both = {key: merge_dicts(base.get(key), changes[key]) for key in changes}
    removed = {key for key in both if both[key] is None and isinstance(base.get(key), dict)}
    return {key: value for key, value in (base | both).items() if key not in removed}


def read_preset_changes(preset):
    changes = load(ROOT / f"workflow/presets/{preset}.yaml")
    parent = changes.pop("extends", None)
    return merge_dicts(read_preset_changes(parent), changes) if parent else changes


@pytest.mark.parametrize("preset", PRESETS)
def test_preset_is_params_yaml_with_its_changes_and_the_comments(preset):
    text = render_preset(preset)
    assert load(text) == merge_dicts(load(PARAMS), read_preset_changes(preset))
    default_lines = PARAMS[PARAMS.rindex("\n\n", 0, PARAMS.index("\nfetch:")) :].splitlines()
    changed = {line.split()[0] for line in default_lines if line not in text.splitlines()}
    assert changed <= {"vocab_size:", "sources:"}
    assert preset in run_tokenmill("init", "--help").stdout


def test_round_trip_does_not_change_params_yaml():
    assert dump_yaml(load_yaml(PARAMS)) == PARAMS


def test_merging_keeps_the_comments_of_the_remaining_keys():
    base = "a:\n  x: 1  # one\n  w:  # list\n    - 1\n\n  # gone\n  z:\n    k: 1\n\n# stays\nb: 2\n"
    changes = "a:\n  z: null\n  w: [2]\n  x: null  # none\n  new:\n    k: 3\n"
    document = load_yaml(base)
    merge_changes(document, load_yaml(changes))
    assert dump_yaml(document) == (
        "a:\n  x: null  # none\n  w: [2]  # list\n  new:\n    k: 3\n\n# stays\nb: 2\n"
    )


def test_presets_define_their_tokenizers(tmp_path):
    quijote = load_preset_params(tmp_path / "a", preset="quijote")
    assert quijote.tokenizers["main"].settings.vocab_size == 25_000
    assert not (tmp_path / "a/workflow").exists()
    main, classics, gpt2, gpt4o = map(
        load_preset_params(tmp_path / "b", preset="eswiki").tokenizers.get,
        ["main", "classics", "gpt2", "gpt4o"],
    )
    assert (main.settings.vocab_size, main.settings.sample_mb) == (50_000, 500)
    assert (main.settings.sources, classics.settings.sources) == (("wikipedia",), ("books",))
    assert (gpt2, gpt4o) == (Pretrained("openai-community/gpt2"), Pretrained("o200k_base"))


@pytest.mark.parametrize(
    ("code", "wiki", "language", "variant", "probe"),
    [
        ("pt_BR", "ptwiki", "pt", None, "português"),
        ("nb", "nowiki", "nb", None, "norsk bokmål"),
        ("no", "nowiki", "no", None, "norsk"),
        ("zh-Hans", "zhwiki", "zh", "zh-hans", "中文"),
        ("yue", "zh_yuewiki", "yue", None, "粵語"),
        ("zh-yue", "zh_yuewiki", "yue", None, "粵語"),
        ("zh-Hant-TW", "zhwiki", "zh", "zh-tw", "中文"),
        ("zh-wuu", "wuuwiki", "wuu", None, "Wikipedia"),
        ("cmn", "zhwiki", "zh", None, "中文"),
        ("bat-smg", "bat_smgwiki", "sgs", None, "Wikipedia"),
        ("spa", "eswiki", "es", None, "español"),
        ("ger", "dewiki", "de", None, "Deutsch"),
        ("simple", "simplewiki", "en", None, "English"),
        ("be-tarask", "be_x_oldwiki", "be", None, "беларуская"),
        ("als", "alswiki", "gsw", None, "Schwiizertüütsch"),
        ("fat", "fatwiki", "fat", None, "Wikipedia"),
        ("ext", "extwiki", "ext", None, "Wikipedia"),
    ],
)
def test_language_selects_wiki_and_filter(tmp_path, code, wiki, language, variant, probe):
    params = load_preset_params(tmp_path, language=code)
    [source] = params.sources.values()
    assert (source.download.wiki, source.paths, source.settings.variant) == (wiki, (), variant)
    assert (params.filter.languages, params.evaluate.probes[0]) == ((language,), probe)


def test_each_code_selects_one_wiki_and_a_valid_filter_language():
    rows = [line.split("\t") for line in TABLE_PATH.read_text().splitlines() if line[0] != "#"]
    for database, language, codes in rows:
        FilterSettings(languages=(language,))
        assert [find_wikipedia(code) for code in codes.split()] == [(database, language)] * len(
            codes.split()
        )


def test_each_wikipedia_is_selected_by_its_own_code(real_data):
    databases = (real_data / "wiki/siteinfo/wikipedia.dblist").read_text().splitlines()[1:]
    assert len(databases) > 300
    for database in databases:
        changes = select_preset(ROOT, None, database.removesuffix("wiki"), {}).changes
        assert changes["sources"]["wikipedia"]["download"]["wiki"] == database


def test_language_without_a_wikipedia_works_with_local_files(tmp_path):
    params = load_preset_params(tmp_path, language="quc", source_paths={"text": [tmp_path / "raw"]})
    assert params.filter.languages == ("quc",)


def test_init_with_web_files_creates_only_a_web_source(tmp_path):
    (tmp_path / "crawl").mkdir()
    (tmp_path / "crawl/a.warc.gz").touch()
    result = run_tokenmill("init", "project", "--web", "crawl", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    [source] = load_params(path=tmp_path / "project/params.yaml").sources.values()
    assert source.kind == "web"
    assert (tmp_path / "project" / source.paths[0]).resolve() == tmp_path / "crawl"


def test_strings_are_the_same_in_yaml_1_1(tmp_path):
    paths = ["no", "1:30", "a: b", "#c", "[d], e", "2026-12-01", "null", "what?", "1e3", "x" * 300]
    text = render_params(ROOT, select_preset(ROOT, None, "no", {"text": paths}))
    for params in (load(text), load(f"%YAML 1.1\n---\n{text}")):
        assert params["filter"]["languages"] == ["no"]
        assert params["sources"]["notes"]["paths"] == paths


@pytest.mark.parametrize(
    ("arguments", "expected_contact", "has_hint"),
    [
        (["--language", "pt"], None, True),
        (["--preset", "eswiki"], None, True),
        (["--preset", "quijote"], None, False),
        (["--language", "pt", "--contact", "ana@example.org"], "ana@example.org", False),
        (["--contact", "wikipedia:es; User:Ana #2"], "wikipedia:es; User:Ana #2", False),
    ],
)
@pytest.mark.slow
def test_contact_without_a_terminal(tmp_path, arguments, expected_contact, has_hint):
    result = run_tokenmill("init", tmp_path, *arguments)
    assert result.returncode == 0
    assert ("set fetch.contact in params.yaml" in result.stdout) == has_hint
    assert load_params(path=tmp_path / "params.yaml").fetch.contact == expected_contact


@pytest.mark.parametrize(
    ("typed", "expected_contact"),
    [(b"nobody\nana@example.org\n", "ana@example.org"), (b"\n", None)],
)
def test_init_prompts_for_the_contact_on_a_terminal(tmp_path, typed, expected_contact):
    controller, pty_slave = os.openpty()
    os.write(controller, typed)
    command = [sys.executable, "-m", "tokenmill", "init", tmp_path, "--language", "pt"]
    subprocess.run(
        command, stdin=pty_slave, stdout=pty_slave, stderr=pty_slave, check=True, timeout=60
    )
    assert b"E-mail address or URL" in os.read(controller, 10_000)
    os.close(controller)
    os.close(pty_slave)
    assert load_params(path=tmp_path / "params.yaml").fetch.contact == expected_contact


def test_init_with_local_files(tmp_path):
    dump, text = tmp_path / 'a #1: "é".xml', tmp_path / "demo/raw/a.txt"
    text.parent.mkdir(parents=True)
    for file in (dump, text):
        file.touch()
    arguments = ["--wikipedia", dump.name, "--text", "demo/raw", "--language", "zh-hans"]
    assert run_tokenmill("init", "demo", *arguments, cwd=tmp_path).returncode == 0
    params = load_params(path=tmp_path / "demo/params.yaml")
    assert [source.paths for source in params.sources.values()] == [("raw",), (str(dump),)]
    assert not any(source.download for source in params.sources.values())
    assert params.sources["wikipedia"].settings.variant == "zh-hans"
    assert params.filter.languages == ("zh",)
    assert (
        "would contain the project"
        in run_tokenmill("init", "b", "--text", ".", cwd=tmp_path).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--preset", "quixote"], "did you mean 'quijote'"),
        (["--language", "Spanish"], "did you mean 'es'"),
        (["--language", "quc"], "no Wikipedia is known for the language 'quc'"),
        (["--language", "pt", "--contact", "nobody"], "expected an e-mail address"),
        (["--preset", "quijote", "--language", "pt"], "not both"),
        (["--preset", "quijote", "--text", ROOT / "workflow/sample/text"], "not both"),
        (["--gutenberg", ROOT / "workflow/sample/wikipedia"], "the directory contains no"),
    ],
)
@pytest.mark.slow
def test_invalid_choice_creates_no_directory(tmp_path, arguments, message):
    done = run_tokenmill("init", tmp_path / "demo", *arguments)
    assert done.returncode
    assert message in done.stderr
    assert not (tmp_path / "demo").exists()


@pytest.fixture
def extract(empty, real_data):
    """Run a preset as far as documents, on real files served in the real layouts."""
    with Server() as wikimedia, Server() as gutenberg:
        for path in (real_data / "gutenberg/es").iterdir():
            if match := re.fullmatch(r"(?:gitenberg_(\d+)(-.)|desareca_(41106))\.txt", path.name):
                gutenberg.add_book(int(match[1] or match[3]), path.read_bytes(), match[2] or "-0")
        wiki = real_data / "wiki"
        second = (wiki / "dumps/es/wikidump2htmlZombieMediaWiki__eswiki.xml").read_bytes()
        parts = {1: (wiki / "truth/es/dump.xml.bz2").read_bytes(), 500: bz2.compress(second)}
        wikimedia.add_export("eswiki", "2026-12-01", parts)
        wikimedia.add_legacy(
            "elwiki", "2026-12-01", {1: (wiki / "truth/el/dump.xml.bz2").read_bytes()}
        )

        def extract(*arguments):
            assert run_tokenmill("init", empty.directory, *arguments).returncode == 0
            empty.environment["no_proxy"] = "127.0.0.1"
            mirrors = {"wikimedia_mirror": wikimedia.url, "gutenberg_mirror": gutenberg.url}
            empty.set_param("fetch", {**mirrors, "gutenberg_pause": 0})
            empty.run_shell("tokenmill run extract")
            return {
                path.name: load_documents(path) for path in (empty / "data/extracted").glob("[!.]*")
            }

        yield extract


def test_quijote_preset_runs(extract):
    [[book]] = extract("--preset", "quijote").values()
    assert "Quijote" in book.title
    assert len(book.text) > 2_000_000


@pytest.mark.extended
def test_es_classics_and_eswiki_presets_run(extract, empty, tmp_path):
    documents = extract("--preset", "eswiki")
    assert len({page.origin for page in documents["wikipedia"]}) == 2
    assert len(documents["wikipedia"]) > 20
    classics = load_preset_params(tmp_path / "classics", preset="es-classics").sources
    assert classics == {"books": load_params(path=empty / "params.yaml").sources["books"]}

    # Each number is the book that its comment names.
    named = re.findall(r"- (\d+)  # (.+), (.+)", render_preset("eswiki"))
    books = {book.origin: book for book in documents["books.gutenberg"]}
    assert len(named) == len(books) == 11
    for number, _, title in named:
        actual_title = books[f"pg{number}.txt"].title.lower()
        assert title.lower().replace("á", "a") in actual_title.replace("á", "a")
    assert "Echegaray" in books["pg41106.txt"].text


@pytest.mark.extended
def test_language_runs(extract):
    [pages] = extract("--language", "el").values()
    assert len(pages) > 20
