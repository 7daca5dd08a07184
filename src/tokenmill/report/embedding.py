"""The figures and the chart of the embedding benchmark."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from tokenmill.report.charts import Bar, draw_bar_chart

Json = dict[str, Any]
#: The variants that are a way to run `InputLayer`, and how a program selects each.
LAYER_VARIANTS = {
    "eager": 'InputLayer(backend="torch")',
    "in-place": "InputLayer(inplace=True)",
    "fused": 'torch.compile(InputLayer(backend="torch"))',
    "triton": 'InputLayer(backend="triton")',
}


@dataclass(frozen=True)
class EmbeddingResult:
    """`result` is the content of embedding.json."""

    result: Json

    def select_cases(self, pass_name: str = "forward") -> list[Json]:
        """Return the float32 case of each variant, with ids resident on the device."""
        return [
            case
            for case in self.result["cases"]
            if (case["dtype"], case["pass"], case["feed"]) == ("float32", pass_name, "resident")
        ]

    def find_fastest_case(self, pass_name: str = "forward") -> Json:
        """Return the fastest case of `InputLayer`, with the `expression` that selects it."""
        cases = [case for case in self.select_cases(pass_name) if case["variant"] in LAYER_VARIANTS]
        fastest = max(cases, key=lambda case: case["tokens_per_second"])
        return fastest | {"expression": LAYER_VARIANTS[fastest["variant"]]}

    def draw_chart(self) -> Markup:
        """The ceiling is not a bar: on a CPU it would shrink the measured bars to a few pixels."""
        bars = [
            Bar(
                case["variant"],
                f"{case['tokens_per_second'] / 1e6:,.2f} M tokens/s, {case['speedup']:.1f}× eager",
                {"layer" * (case["variant"] in LAYER_VARIANTS): case["tokens_per_second"]},
            )
            for case in self.select_cases()
        ]
        return draw_bar_chart("Embedding throughput", bars, ["layer"])
