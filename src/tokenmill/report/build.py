"""The report stage."""

from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.report.data import load_report_data
from tokenmill.report.inputs import Provenance, ReportInputs
from tokenmill.report.jinja_filters import format_listing
from tokenmill.report.metrics import build_metrics, write_plots
from tokenmill.report.page import render_page
from tokenmill.report.privacy import find_masked_sources, mask_file_names
from tokenmill.settings import format_invalid_choice
from tokenmill.utils.atomic import write_json


def build_report(
    report_inputs: ReportInputs,
    provenance: Provenance,
    output_directory: Path,
    *,
    worker_count: int | None = None,
) -> None:
    """Write report.html, metrics.json and plots/ into `output_directory`."""
    report_data = load_report_data(report_inputs)
    write_json(output_directory / "metrics.json", build_metrics(report_data))
    write_plots(report_data, output_directory / "plots")
    (output_directory / "report.html").write_text(
        render_page(report_inputs, report_data, provenance, worker_count), "utf-8"
    )


def list_inputs(report_inputs: ReportInputs, provenance: Provenance, source: str) -> str:
    """Return the whole listing of `source`, of which the page may have only the first lines."""
    if source not in (sources := sorted({file.source for file in provenance.files})):
        raise TokenmillError(f"--list-inputs: {format_invalid_choice(source, sources)}")
    masked_sources = find_masked_sources(report_inputs.dataset.filtered, provenance)
    files = mask_file_names(provenance, masked_sources).files
    return format_listing(file for file in files if file.source == source)
