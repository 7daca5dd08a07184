"""The workflow counts a site's lines across partitions, and reruns when a blocklist changes."""

import json

from prose import SpanishGenerator
from support import load_documents
from web_pages import COOKIE_NOTICE

from tokenmill.pipeline import job_table
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project

ARTICLES = [SpanishGenerator(seed).make_text(2) for seed in range(4)]
SOURCES = {"crawl": {"kind": "web", "paths": ["pages"]}}


def write_pages(directory):
    create_project(directory)
    (directory / "pages").mkdir()
    for index, article in enumerate(ARTICLES):
        record = {"text": f"{article}\n{COOKIE_NOTICE}", "url": f"https://news.example/{index}"}
        (directory / f"pages/{index}.jsonl").write_text(json.dumps(record))


def test_web_source_has_one_filter_job(tmp_path, monkeypatch):
    write_pages(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job_table, "MAX_PARTITION_BYTES", 1)
    table = job_table.JobTable(load_params({"sources": SOURCES}))
    assert len(table.get_extractions("crawl")) == len(ARTICLES)
    assert [job.name for job in table.get_members("filter") if "crawl" in job.name] == ["crawl"]


def test_edited_blocklist_reruns_the_filter(empty):
    write_pages(empty.directory)
    empty.set_param("sources", SOURCES)
    empty.set_param("filter.languages", [])
    empty.set_param("filter.url_blocklist", ["blocked.domains"])
    for index, jobs in enumerate([{"extract.crawl", "filter.crawl"}, {"filter.crawl"}]):
        (empty / "blocked.domains").write_text(f"news.example/{index}\n")
        assert empty.run_jobs("tokenmill run filter") == jobs
        texts = [document.text for document in load_documents(empty / "data/filtered/crawl")]
        assert texts == ARTICLES[:index] + ARTICLES[index + 1 :]
