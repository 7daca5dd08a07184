import pytest
from support import write_documents

from tokenmill.documents.schema import Document
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.sample import TextSample
from tokenmill.tokenizer.settings import TrainSettings


def draw_sample(*inputs, **settings):
    sample = TextSample(inputs, TrainSettings(**settings), TextSettings(), worker_count=2)
    texts = sample.stream_batches(
        lambda batches: [document.decode() for _, text in batches for document in text.to_list()]
    )
    assert sum(counts.bytes for counts in sample.source_counts.values()) == len(
        "".join(texts).encode()
    )
    return texts, {source: counts.bytes for source, counts in sample.source_counts.items()}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """One book of 600 KB, between 200 KB of short articles."""
    book = Document("b", "books", "", "", "".join(f" {index:05}" for index in range(100_000)))
    articles = [Document(str(index), "wiki", "", "", " año" * 40) for index in range(1000)]
    directory = tmp_path_factory.mktemp("corpus") / "documents"
    return write_documents(directory, [*articles[:500], book, *articles[500:]])


@pytest.mark.parametrize(
    ("settings", "books", "wiki"),
    [
        ({}, 600_000, 200_000),
        ({"sample_mb": 0.08}, 60_000, 20_000),
        ({"sample_mb": 0.08, "weights": {"wiki": 3}}, 40_000, 40_000),
        ({"weights": {"wiki": 3}}, 200_000, 200_000),
        ({"sample_mb": 0.08, "weights": {"wiki": 0}}, 80_000, 0),
        ({"sources": ("wiki",)}, 0, 200_000),
    ],
)
def test_sample_sizes_match_settings_with_and_without_stats_file(corpus, settings, books, wiki):
    texts, sizes = draw_sample(corpus, **settings)
    assert sizes == pytest.approx({"books": books, "wiki": wiki}, rel=0.02)
    assert draw_sample(corpus / "part-00000.parquet", **settings) == (texts, sizes)


def test_sample_is_seeded_stratified_and_word_aligned(corpus):
    first, repeated, other = (
        draw_sample(corpus, sample_mb=0.06, sources=("books",), seed=seed)[0] for seed in (1, 1, 2)
    )
    assert first == repeated != other
    words = "".join(first).split()
    assert words == sorted(set(words))
    assert {len(word) for word in words} == {5}
    assert len({word[:2] for word in words}) == 100


def test_text_without_spaces_is_cut_between_characters(tmp_path):
    (tmp_path / "han.txt").write_text("人工智能" * 50_000)
    assert draw_sample(tmp_path / "han.txt", sample_mb=0.01)[1]["text"] == pytest.approx(
        10_000, rel=0.02
    )


def test_lines_keep_line_endings(tmp_path):
    (tmp_path / "a.txt").write_text("uno\n\ndos")
    assert draw_sample(tmp_path / "a.txt", lines=True)[0] == ["uno\n", "\n", "dos"]


@pytest.mark.parametrize("settings", [{"sources": ("wikki",)}, {"weights": {"wikki": 2}}])
def test_unknown_source_is_rejected(corpus, settings):
    with pytest.raises(TokenmillError, match="did you mean 'wiki'"):
        draw_sample(corpus, **settings)


def test_input_modified_between_passes_is_rejected(tmp_path):
    (path := tmp_path / "a.txt").write_text("uno dos")
    sample = TextSample([path], TrainSettings(), TextSettings(), worker_count=1)
    sample.stream_batches(list)
    path.write_text("")
    with pytest.raises(TokenmillError, match=r"a\.txt: the size changed between two passes"):
        sample.stream_batches(list)
