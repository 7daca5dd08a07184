"""The jobs of the fetch stage.

A download's key covers only the names of its files: a change of code or settings must not repeat
it, and its hashes are unknown beforehand. Its stamp is therefore also checked against sources.lock.
"""

from collections import Counter
from collections.abc import Iterator

from tokenmill.errors import TokenmillError
from tokenmill.fetch.lockfile import DownloadPaths, Lockfile
from tokenmill.fetch.remote import RemoteFile
from tokenmill.fetch.resolve import Resolver
from tokenmill.pipeline.download_links import FETCHED, link_downloads
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.params import Params
from tokenmill.pipeline.paths import DOWNLOADS, PARAMS, SOURCES_LOCK, STATE
from tokenmill.pipeline.stamps import read_stamp_files
from tokenmill.utils.partitions import partition_items

DOWNLOAD_PATHS = DownloadPaths(
    SOURCES_LOCK, DOWNLOADS, STATE / "servers", previous_downloads=FETCHED
)
#: Sizes are unknown before the download, so a job is limited by count: about 100 MB of books.
MAX_FILES_PER_JOB = {"gutenberg": 200, "huggingface": 8, "web": 8}


def resolve_downloads(params: Params, *, online: bool) -> dict[str, list[RemoteFile]]:
    """Return the files of each fetch job, by job name.

    If `online`, queries that sources.lock lacks are sent to the servers and recorded. Otherwise a
    source with such a query gets one job with no files.
    """
    resolver, files_by_job = Resolver(params.fetch, DOWNLOAD_PATHS), dict[str, list[RemoteFile]]()
    resolve = resolver.resolve_files if online else resolver.resolve_offline
    for name, source in params.sources.items():
        if not source.download:
            continue
        try:
            if (files := resolve(source.download)) == []:
                raise TokenmillError("every book is excluded")
        except TokenmillError as error:
            raise TokenmillError(f"{PARAMS}: sources.{name}.download: {error}") from None
        if files is None or source.kind == "wikipedia":
            files_by_job[name] = files or []
        else:
            files_by_job |= {f"{name}.{suffix}": group for suffix, group in _group_files(files)}
    if online:
        resolver.resolved_queries.merge_into(DOWNLOAD_PATHS)
    return files_by_job


def _group_files(files: list[RemoteFile]) -> Iterator[tuple[str, list[RemoteFile]]]:
    def is_within_limit(group: list[RemoteFile]) -> bool:
        return len(group) <= MAX_FILES_PER_JOB[group[0].server]

    for server in MAX_FILES_PER_JOB:
        selected = [file for file in files if file.server == server]
        for partition, group in partition_items(selected, lambda file: file.name, is_within_limit):
            yield f"{server}{partition}", group


def matches_lock(job: Job, files: list[RemoteFile], lock: Lockfile) -> bool:
    """Return whether the stamp of the fetch `job` lists `files` with the hashes in `lock`."""
    stamp_files = read_stamp_files(job.stamp_path)
    return bool(files) and all(
        (pin := lock.get_pin(file)) is not None
        and pin.sha256 == stamp_files.get(f"{job.name}/{file.name}", {}).get("sha256")
        for file in files
    )


def fetch_directory(job_name: str, files: list[RemoteFile], params: Params) -> Counter[str]:
    """Make the directory of a fetch job hold exactly `files`; return the count of each outcome."""
    from tokenmill.fetch.stage import fetch_files

    directory = FETCHED / job_name
    link_downloads(directory)
    counts = fetch_files(files, directory, params.fetch, DOWNLOAD_PATHS)
    for path in set(directory.rglob("*")) - {directory / file.name for file in files}:
        if path.is_file():
            path.unlink()
    return counts
