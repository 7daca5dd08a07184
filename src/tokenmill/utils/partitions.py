"""Partitioning of files by the hash of their names.

A partition is a prefix of the hash's bits, such as "01". It does not depend on the files of other
partitions, so a new file changes one partition only.
"""

import hashlib
from collections.abc import Callable, Iterator


def partition_items[T](
    items: list[T], get_name: Callable[[T], str], fits: Callable[[list[T]], bool], prefix: str = ""
) -> Iterator[tuple[str, list[T]]]:
    """Halve `items` recursively until each group `fits`, and yield its prefix and its items."""
    if len(items) > 1 and not fits(items):
        for partition in (f"{prefix}0", f"{prefix}1"):
            members = [item for item in items if is_in_partition(get_name(item), partition)]
            yield from partition_items(members, get_name, fits, partition)
    elif items:
        yield prefix, items


def is_in_partition(name: str, partition: str) -> bool:
    if not partition:
        return True
    digest = int.from_bytes(hashlib.sha256(name.encode()).digest())
    return f"{digest:0256b}".startswith(partition)
