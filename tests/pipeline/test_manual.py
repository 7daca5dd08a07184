"""The manual's commands, settings and Python examples, run as they are written."""

import bz2
import hashlib
import html
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest
from harness import ensure_peer_python
from ruamel.yaml import YAML
from support import ROOT, load_documents

from tokenmill.pipeline.params import load_params

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAMPLE = ROOT / "workflow/sample"
#: Lines that install, time or need a cluster. Another test checks that what they name exists.
NOT_RUN = re.compile(
    r"^(make |source .venv|pip install|python benchmarks/|scripts/|.*profiles/slurm).*", re.M
)
#: A block that downloads. test_presets.py and tests/tokenizer run those commands on local data.
DOWNLOADS = re.compile(r"--preset|--extend openai|init .*--language \w+$", re.M)


def find_code_blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)


def run_examples(page, project):
    """Run the code blocks of `page` in order. `project` follows their `cd` commands."""
    names = {}
    for language, code in find_code_blocks(page):
        if language == "sh" and not DOWNLOADS.search(code):
            script = NOT_RUN.sub("", code) + "\npwd"
            output = project.run_shell(f"bash -eo pipefail -c {shlex.quote(script)}")
            project.directory = project / output.splitlines()[-1]
        elif language == "snakemake":
            (project / "Snakefile").write_text(f"{(project / 'Snakefile').read_text()}\n\n{code}")
        elif language == "yaml":
            for section, values in YAML().load(code).items():
                project.set_param(section, values)
            load_params(path=project / "params.yaml")
        elif language == "python" and (file_name := re.match(r"# (\w+\.py)\n", code)):
            (project / file_name[1]).write_text(code)
        elif language == "python" and "datasets" in code:
            command = [ensure_peer_python("datasets"), "-c", code]
            subprocess.run(command, cwd=project.directory, env=project.environment, check=True)
        elif language == "python":
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(project.directory)
                exec(code, names)
    return names


@pytest.fixture(scope="module")
def readme_project(new_project, tmp_path_factory):
    """A project made by following the README, with the sample for the user's files."""
    home = tmp_path_factory.mktemp("home")
    shutil.copytree(SAMPLE / "books", home / "gutenberg/es")
    shutil.copytree(SAMPLE / "text", home / "textos")
    (home / "dumps").mkdir()
    dump = (SAMPLE / "wikipedia/eswiki-sample.xml").read_bytes()
    (home / "dumps/eswiki-pages-articles.xml.bz2").write_bytes(bz2.compress(dump))
    project = new_project(home)
    project.environment |= {"HOME": str(home), "HF_HOME": str(home / "hub")}
    project.names = run_examples(PAGES[0], project)
    return project


def create_example_inputs(project):
    """Create the files that the examples assume."""
    home, notes = project.directory.parent, (SAMPLE / "text/notas.jsonl").read_text()
    texts = [json.loads(note)["text"] for note in notes.splitlines()]
    directories = {
        "books": SAMPLE / "books",
        "notes": SAMPLE / "text",
        "crawl": SAMPLE / "web",
        "documents": project / "data/deduplicated",
        **{f"{to}/books": project / "data/extracted/books" for to in ("data", "filtered")},
        **{f"{to}/wiki": project / "data/extracted/wikipedia" for to in ("data", "filtered")},
    }
    for name, source in directories.items():
        shutil.copytree(source, project / name, ignore=shutil.ignore_patterns(".*"))
    for name in ("eswiki-pages-articles.xml.bz2", "zhwiki.xml.bz2"):
        shutil.copy(home / "dumps/eswiki-pages-articles.xml.bz2", project / name)
    for name in ("novel.txt", "quijote.txt"):
        (project / name).write_text("\n\n".join(texts))
    with pa.output_stream(project / "crawl.jsonl.zst") as crawl:
        crawl.write("".join(json.dumps({"body": text}) + "\n" for text in texts).encode())


def test_readme_commands_produce_a_report_and_batches(readme_project):
    assert readme_project.directory.name == "my-corpus"
    assert (readme_project / "results/report.html").exists()
    assert readme_project.names["inputs"].shape[1] == 256


def test_command_in_the_report_repeats_the_run(readme_project):
    project = readme_project.copy(readme_project.directory.with_name("again"))
    project.environment = readme_project.environment
    page = html.unescape((project / "results/report.html").read_text())
    for name, source in load_params(path=project / "params.yaml").sources.items():
        source_path = Path(source.paths[0].replace("~", readme_project.environment["HOME"]))
        (directory := project / "raw" / name).mkdir(parents=True)
        for file in (
            source_path.iterdir()
            if source_path.is_dir()
            else source_path.parent.glob(source_path.name)
        ):
            shutil.copy(file, directory)
    (project / "params.yaml").write_text(re.search('id="settings">(.*?)</pre>', page, re.S)[1])
    assert project.run_jobs(re.search("<pre>(tokenmill run.*)</pre>", page)[1]) == set()

    raw = (SAMPLE / "text/notas.jsonl").read_bytes()
    listing = f"{hashlib.sha256(raw).hexdigest()}  notas.jsonl\n"
    assert listing in page
    card = (project / "data/shards/README.md").read_text()
    assert hashlib.sha256(listing.encode()).hexdigest() in card
    assert "{{unidad|" in re.sub("</?mark>", "", page)
    assert str(readme_project.directory.parent) not in page + card


@pytest.mark.parametrize(
    "page",
    [
        # test_drivers.py runs the commands of workflow.md too.
        pytest.param(page, id=page.stem, marks=[pytest.mark.extended] * (page.stem == "workflow"))
        for page in PAGES[1:]
        if find_code_blocks(page)
    ],
)
def test_page_examples_run(readme_project, page, request):
    project = readme_project.copy(readme_project.directory.with_name(page.stem))
    project.environment = dict(readme_project.environment)
    project.set_param("embed", {"device": "cpu", "dimensions": 8, "iterations": 2})
    if any(language == "sh" and "o200k_base" in code for language, code in find_code_blocks(page)):
        cache = request.getfixturevalue("real_data") / "tiktoken"
        project.environment["TIKTOKEN_CACHE_DIR"] = str(cache)
    create_example_inputs(project)
    run_examples(page, project)
    assert not (project / "data/set-aside").exists()
    if page.stem == "extending":
        [document] = load_documents(project / "data/extracted/interview")
        assert document.text.startswith("Mi abuela")
        assert "exports/nanogpt" in (project / "dvc.lock").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_scripts_and_make_targets_exist(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for script, options in re.findall(r"\b((?:benchmarks|scripts)/\w+\.(?:py|sh))([^`\n]*)", text):
        source = (ROOT / script).read_text() + (ROOT / "benchmarks/harness.py").read_text()
        assert all(f'"{option}"' in source for option in re.findall(r"--[\w-]+", options)), script
    for target in re.findall(r"(?:^|`)make ([\w-]+)(?=`|$| +[#A-Z])", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
