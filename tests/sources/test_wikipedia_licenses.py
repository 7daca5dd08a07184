import pytest
from support import load_documents
from wiki_support import build_page_xml

from tokenmill.sources.wikipedia.extract import extract_wikipedia
from tokenmill.sources.wikipedia.settings import WikipediaSettings


@pytest.mark.parametrize(
    ("language", "project", "date", "expected"),
    [
        ("es", "wikinews", "2025-01-29", "CC BY 2.5"),
        ("es", "wikinews", "2025-01-30", "CC BY 4.0"),
        ("es", "wikinews", "2005-03-01", None),
        ("en", "wikinews", "2005-09-24", "Public domain"),
        ("en", "wikinews", "2024-12-16", "CC BY 4.0"),
        ("ru", "wikinews", "2025-06-01", "CC BY 2.5"),
        ("sv", "wikinews", "2025-06-01", "CC BY-SA 4.0"),
        ("es", "wikivoyage", "2015-06-01", "CC BY-SA 4.0"),
        ("es", "example", "2025-06-01", None),
    ],
)
def test_license_depends_on_project_language_and_date(tmp_path, language, project, date, expected):
    page = build_page_xml(
        "Lluvia", "", revisions=[(1, f"{date}T10:00:00Z", "Ayer llovió en la costa.")]
    )
    (tmp_path / "dump.xml").write_text(
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">'
        f"<siteinfo><dbname>{language}{project}</dbname>"
        f"<base>https://{language}.{project}.org/wiki/Portada</base></siteinfo>{page}</mediawiki>"
    )
    extract_wikipedia(
        [tmp_path / "dump.xml"], tmp_path / "out", WikipediaSettings(), worker_count=1
    )
    assert [document.license for document in load_documents(tmp_path / "out")] == [expected]
