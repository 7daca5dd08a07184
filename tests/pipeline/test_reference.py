"""The workflow learns a language from `filter.reference` or from the project's wiki."""

import pytest
from languages import STORIES, make_invented_text
from support import load_documents
from wiki_support import build_dump_xml

from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.provenance import get_all_settings

TEXTS = [make_invented_text(0, 100), make_invented_text(1, 100), STORIES["es"]]


def create_wiki_project(project):
    """Create a project in `arp`, which has no built-in profile, with a wiki and a text source."""
    create_project(project.directory)
    pages = {f"Page {n}": make_invented_text(0, n, 300) for n in range(30)}
    (project / "wiki.xml").write_text(build_dump_xml(pages, "arp"))
    (project / "texts").mkdir()
    for index, text in enumerate(TEXTS):
        (project / f"texts/{index}.txt").write_text(text)
    wiki = {"kind": "wikipedia", "paths": ["wiki.xml"], "slice_mb": 1000}
    project.set_param("sources", {"wiki": wiki, "texts": {"kind": "text", "paths": ["texts"]}})
    project.set_param("filter.languages", ["arp"])


def read_kept_texts(project):
    return [document.text for document in load_documents(project / "data/filtered/texts")]


def test_language_is_learned_from_the_wiki_or_from_the_reference(empty):
    create_wiki_project(empty)
    empty.run_shell("tokenmill run filter")
    assert read_kept_texts(empty) == TEXTS[:1]

    (empty / "texts/3.txt").write_text(STORIES["en"])
    assert empty.run_jobs("tokenmill run filter") == {"extract.texts", "filter.texts"}

    empty.set_param("filter.reference", ["reference.txt"])
    for seed in (1, 0):
        (empty / "reference.txt").write_text(make_invented_text(seed, 0, 40))
        assert empty.run_jobs("tokenmill run filter") == {"filter.wiki", "filter.texts"}
        assert read_kept_texts(empty) == [TEXTS[seed]]


@pytest.mark.extended
def test_sample_of_the_wiki_is_independent_of_slice_size(empty, monkeypatch):
    from tokenmill.corpus.filter.language import reference

    create_wiki_project(empty)
    monkeypatch.setattr(reference, "MAX_SAMPLED_PARTS", 2)
    samples = []
    for slice_mb, slice_count in [(1000, 1), (1.5, 2)]:
        empty.set_param("sources.wiki.slice_mb", slice_mb)
        empty.run_shell("tokenmill run filter")
        directories = list(map(str, (empty / "data/extracted").glob("wiki*")))
        assert len(directories) == slice_count
        samples.append(reference.sample_references(directories, ["arp"]))
        assert read_kept_texts(empty) == TEXTS[:1]
    assert samples[0] == samples[1]
    assert reference.sample_references(directories, ["ast"]) == ()  # a wiki in another language


def test_wiki_is_an_input_only_where_it_is_needed(tmp_path, monkeypatch):
    create_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.txt").write_text("x")

    def get_extra_inputs(**settings):
        return JobTable(load_params({"filter": settings})).jobs["filter.books"].extra_inputs

    assert get_extra_inputs(languages=["ast"]) == ["data/extracted/wikipedia/_ledger.json"]
    assert get_extra_inputs(languages=["es", "en"]) == get_extra_inputs(languages=[]) == []
    assert get_extra_inputs(languages=["ast"], reference=["private.txt"]) == []
    params = load_params({"filter": {"reference": ["private.txt"]}})
    assert "private" not in str(get_all_settings(params))
