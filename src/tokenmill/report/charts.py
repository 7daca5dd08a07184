"""Charts as inline SVG, drawn by matplotlib at the width of a phone screen.

Labels are SVG text and colours are the page's CSS variables, so the charts follow dark mode.
"""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, cycle
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from tokenmill.utils.formatting import collapse_whitespace

#: In points; the page renders a point as about one pixel.
WIDTH, FONT_SIZE, LINE_HEIGHT = 380, 12, 17
MAX_LABEL_LENGTH = 40
MAX_SERIES = 6
#: Hollow markers and dashes, by series, keep a curve visible where another one covers it.
_MARKERS = "os^Dvxp"
_DASHES = ((0, (4, 4)), (4, (2, 6)), (0, (1, 3)))
#: matplotlib accepts only literal colours, so each CSS variable has a placeholder colour.
_COLORS = {
    name: f"#0000{index:02x}"
    for index, name in enumerate(
        ["text", "muted", "line", *(f"c{series_index}" for series_index in range(MAX_SERIES))], 1
    )
}
_STYLE = {
    "svg.fonttype": "none",
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.color": _COLORS["text"],
    "axes.labelcolor": _COLORS["muted"],
    "axes.edgecolor": _COLORS["line"],
    "axes.axisbelow": True,
    "legend.loc": "upper left",
    "legend.frameon": False,
    "legend.handlelength": 0.8,
    "legend.borderpad": 0.1,
    "legend.borderaxespad": 0,
    "legend.labelspacing": 0.3,
    "grid.color": _COLORS["line"],
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.color": _COLORS["muted"] for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


class Bar(NamedTuple):
    """A stacked bar, with `lengths` by series. The series "" is grey and not in the legend."""

    label: str
    value_label: str
    lengths: Mapping[str, float]


def draw_bar_chart(
    title: str, rows: Sequence[Bar], series: Sequence[str] = (), has_legend: bool = False
) -> Markup:
    """Draw horizontal bars. Labels go above the bars, so a long label does not shrink the axis."""

    def draw_axes(axes: Axes) -> None:
        max_length = max(sum(row.lengths.values()) for row in rows) or 1
        for y, row in enumerate(rows):
            left = 0.0
            for name, length in row.lengths.items():
                axes.broken_barh(
                    [(left, length)], (y + 0.55, 0.28), facecolor=_get_color(name, series)
                )
                left += length
            axes.text(0, y + 0.42, _shorten_label(row.label))
            axes.text(max_length, y + 0.42, row.value_label, ha="right", color=_COLORS["muted"])
        axes.set(xlim=(0, max_length), ylim=(len(rows), 0))
        axes.set_axis_off()

    if not rows:
        return Markup()
    return _render_svg(title, draw_axes, 36 * len(rows), series if has_legend else ())


def draw_dot_plot(
    title: str, rows: Mapping[str, Mapping[str, float]], series: Sequence[str]
) -> Markup:
    """Draw one row per label, with one dot per series."""

    def draw_axes(axes: Axes) -> None:
        for index, name in enumerate(series):
            values = [row.get(name, np.nan) for row in rows.values()]
            offset = 0.7 * ((index + 0.5) / len(series) - 0.5)  # separates equal values
            axes.plot(values, np.arange(len(rows)) + offset, **_get_marker_style(name, series))
        axes.set_yticks(range(len(rows)), [_shorten_label(label, 14) for label in rows])
        axes.set(xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
        axes.locator_params("x", nbins=5)
        axes.grid(axis="y")

    if not rows:
        return Markup()
    drawn_series = [name for name in series if any(name in row for row in rows.values())]
    return _render_svg(
        title,
        draw_axes,
        28 * len(rows),
        series,
        legend_series=drawn_series,
        has_markers=True,
        left=104,
        bottom=22,
    )


def draw_line_chart(
    title: str,
    points: Mapping[str, Sequence[tuple[int, float]]],
    series: Sequence[str],
    x_label: str,
) -> Markup:
    """Draw lines on a logarithmic x axis, and label each last value unless labels would overlap."""

    def draw_axes(axes: Axes) -> None:
        for (name, line), dashes in zip(points.items(), chain(["-"], cycle(_DASHES)), strict=False):
            style = _get_marker_style(name, series)
            style["linestyle"] = dashes
            axes.plot(*zip(*line, strict=True), clip_on=False, **style)
        labeled_points: list[tuple[int, float]] = []
        min_distance = np.ptp(axes.get_ylim()) * FONT_SIZE / 190
        for size, value in (line[-1] for line in points.values()):
            if not any(
                abs(value - y) < min_distance and 0.6 < size / x < 1.6 for x, y in labeled_points
            ):
                axes.annotate(f"{value:.2f}", (size, value), (6, -4), textcoords="offset points")
                labeled_points.append((size, value))
        _set_log_axis(axes, x_label, [size for line in points.values() for size, _ in line], (1, 3))

    if not points:
        return Markup()
    return _render_svg(
        title,
        draw_axes,
        190,
        series,
        legend_series=[*points],
        has_markers=True,
        left=34,
        right=34,
        bottom=40,
    )


def draw_histogram(
    title: str, values: Mapping[str, NDArray[np.int64]], series: Sequence[str], x_label: str
) -> Markup:
    """Draw the percentage of each series in each bin of a logarithmic x axis."""

    def draw_axes(axes: Axes) -> None:
        exponents = np.log10(np.concatenate([*values.values()]))
        first_bin, last_bin = np.floor(4 * exponents.min()), np.floor(4 * exponents.max())
        edges = 10 ** (np.arange(first_bin, last_bin + 2) / 4)
        for name, series_values in values.items():
            percentages = 100 * np.histogram(series_values, edges)[0] / len(series_values)
            axes.stairs(percentages, edges, fill=True, color=_get_color(name, series), alpha=0.6)
        axes.yaxis.set_major_formatter("{x:.0f}%")
        _set_log_axis(axes, x_label, edges.tolist(), (1,))

    if not values:
        return Markup()
    return _render_svg(
        title, draw_axes, 170, series, legend_series=[*values], left=42, right=16, bottom=40
    )


def draw_threshold_histogram(
    title: str, bin_counts: NDArray[np.int64], threshold: float, x_label: str
) -> Markup:
    """Draw equal bins from 0 to 1, coloured by their side of `threshold`."""
    series = ["kept", "dropped"]

    def draw_axes(axes: Axes) -> None:
        width = 1 / len(bin_counts)
        centers = (np.arange(len(bin_counts)) + 0.5) * width
        colors = [_get_color(series[center < threshold], series) for center in centers.tolist()]
        axes.bar(centers, bin_counts, 0.9 * width, color=colors)
        axes.axvline(threshold, color=_COLORS["text"], linestyle="--", linewidth=1)
        side = "right" if threshold > 0.3 else "left"
        label = f"\N{NO-BREAK SPACE}threshold {threshold:g}\N{NO-BREAK SPACE}"
        axes.text(threshold, 0.92, label, ha=side, transform=axes.get_xaxis_transform())
        axes.set(xlim=(0, 1), xlabel=x_label)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(lambda count, _: _format_tick(round(count)))
        axes.locator_params("y", nbins=4, integer=True)
        axes.grid(axis="y")

    return _render_svg(title, draw_axes, 150, series, left=42, right=16, bottom=40)


def _format_tick(tick: int) -> str:
    return f"{tick / 1e6:g}M" if tick >= 1e6 else f"{tick / 1e3:g}k" if tick >= 1e3 else f"{tick}"


def _set_log_axis(axes: Axes, label: str, values: list[float], steps: Sequence[int]) -> None:
    ticks = [step * 10**power for power in range(10) for step in steps]
    ticks = [tick for tick in ticks if min(values) <= tick <= max(values)] or [round(min(values))]
    axes.set(xscale="log", xlabel=label)
    axes.set_xticks(ticks, list(map(_format_tick, ticks)))
    axes.minorticks_off()
    axes.locator_params("y", nbins=5)
    axes.grid(axis="y")


def _get_color(name: str, series: Sequence[str]) -> str:
    return _COLORS[f"c{series.index(name) % MAX_SERIES}" if name in series else "muted"]


def _get_marker_style(name: str, series: Sequence[str]) -> dict[str, Any]:
    return {
        "color": _get_color(name, series),
        "marker": _MARKERS[series.index(name) % len(_MARKERS)],
        "linestyle": "",
        "markersize": 6,
        "markerfacecolor": "none",
    }


def _shorten_label(text: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    text = collapse_whitespace(text)
    # Long names tend to differ at the end, as in "wikipedia_spanish" and "wikipedia_catalan".
    if len(text) <= max_length:
        return text
    return f"{text[: max_length // 2]}…{text[1 - (max_length + 1) // 2 :]}"


def _render_svg(
    title: str,
    draw_axes: Callable[[Axes], None],
    height: int,
    series: Sequence[str],
    *,
    legend_series: Sequence[str] | None = None,
    has_markers: bool = False,
    left: int = 0,
    right: int = 0,
    bottom: int = 0,
) -> Markup:
    """Render a chart with fixed margins in points: automatic layout would double the time."""
    legend_series = series if legend_series is None else legend_series
    max_label_length = max(map(len, legend_series), default=0)
    column_count = 4 if max_label_length <= 7 else 3 if max_label_length <= 11 else 2
    legend_height = -(-len(legend_series) // column_count) * LINE_HEIGHT + 8 * bool(legend_series)
    total_height, svg = legend_height + height + bottom, io.StringIO()
    with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": title}]):
        figure = Figure(figsize=(WIDTH / 72, total_height / 72))
        axes_bounds = (
            left / WIDTH,
            bottom / total_height,
            (WIDTH - left - right) / WIDTH,
            height / total_height,
        )
        draw_axes(figure.add_axes(axes_bounds))
        if legend_series:
            figure.legend(
                [
                    Line2D([], [], **_get_marker_style(name, series))
                    if has_markers
                    else Patch(color=_get_color(name, series))
                    for name in legend_series
                ],
                [_shorten_label(name, 18) for name in legend_series],
                ncols=column_count,
            )
        with warnings.catch_warnings(action="ignore"):  # glyphs missing in matplotlib's font
            figure.savefig(svg, format="svg", transparent=True)
    # Users' text is escaped and contains no "<", so the pattern matches only tags.
    body = svg.getvalue().partition("</defs>")[2]
    opening_tag = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">')
    body = re.sub(r"<[^>]*>\s*", _rewrite_tag, body)
    return opening_tag.format(WIDTH, total_height, title) + Markup(body)


def _rewrite_tag(tag: re.Match[str]) -> str:
    text = re.sub(r' id="\w+[._][\w.]*"|font-family: [^;"]*;? ?', "", tag[0].rstrip())
    for name, color in _COLORS.items():
        text = text.replace(color, f"var(--{name})")
    return text
