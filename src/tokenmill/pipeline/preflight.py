"""Checks that run before the first job, for conditions that would fail a job hours later."""

import os
import shutil
import sys
from collections.abc import Collection

from tokenmill.errors import TokenmillError
from tokenmill.pipeline import resources
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.params import Params
from tokenmill.pipeline.paths import PARAMS
from tokenmill.settings import SettingError
from tokenmill.utils.formatting import format_bytes


def require_device(jobs: Collection[Job], params: Params) -> None:
    labels = {job.label for job in jobs}
    for label, section, device in (
        ("evaluate.proxy", "proxy", params.proxy.device),
        ("embed", "embed", params.embed.device),
    ):
        if label in labels and device not in ("auto", "cpu"):
            from tokenmill.utils.devices import select_device

            try:
                select_device(device)
            except SettingError as error:
                raise TokenmillError(f"{PARAMS}: {section}.{error}") from None


def warn_if_disk_too_small(jobs: Collection[Job], params: Params) -> None:
    temporary_mb = max((resources.estimate_temporary_mb(job, params) for job in jobs), default=0)
    required_bytes = (sum(map(resources.estimate_output_mb, jobs)) + temporary_mb) * 1e6
    free_bytes = shutil.disk_usage("data" if os.path.exists("data") else ".").free
    if required_bytes > free_bytes:
        print(
            f"warning: this run writes about {format_bytes(required_bytes)}, and DVC's cache "
            f"as much again; the disk has {format_bytes(free_bytes)} free",
            file=sys.stderr,
        )
