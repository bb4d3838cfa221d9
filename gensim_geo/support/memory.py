"""Refusing a job that cannot fit, before it starts."""

from pathlib import Path

import psutil

from ..errors import InputError

USABLE = 0.9
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> int:
    limits = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.is_file()]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def check_fits(size: float, job: str, remedy: str) -> None:
    limit = memory_limit()
    if size > USABLE * limit:
        raise InputError(
            f"{job} needs {size / 1e9:,.1f} GB of memory, and this machine has {limit / 1e9:,.1f} GB. {remedy}"
        )
