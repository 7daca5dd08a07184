import pytest

from tokenmill.proxy.ranking import find_ties, format_verdict, summarize_seeds


def build_result(**bits_by_name):
    scores = {name: summarize_seeds(bits, 100) for name, bits in bits_by_name.items()}
    return {
        "tokenizers": [
            {"name": name, **score, "tied_with": find_ties(name, scores)}
            for name, score in scores.items()
        ]
    }


def test_difference_within_the_larger_spread_is_a_tie():
    result = build_result(a=[198, 202], b=[204, 204], c=[204.5, 204.7])
    assert [
        (tokenizer["bits_per_byte"], tokenizer["spread"], tokenizer["tied_with"])
        for tokenizer in result["tokenizers"]
    ] == [(2.0, 0.04, ["b"]), (2.04, 0.0, ["a"]), (2.046, 0.002, [])]


@pytest.mark.parametrize(
    ("bits", "expected"),
    [
        ({"a": [200, 201], "b": [199, 201]}, "A tie between b and a"),
        ({"a": [199, 201], "b": [179, 181]}, "b needs 10.0% fewer bits per byte than a, which"),
        ({"a": [200], "b": [180]}, "b needs 10.0% fewer bits per byte than a, but one seed"),
        ({"a": [200, 201]}, "a is the only tokenizer"),
    ],
)
def test_verdict_names_a_winner_only_beyond_the_spread(bits, expected):
    assert format_verdict(build_result(**bits)).startswith(expected)
