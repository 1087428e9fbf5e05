"""How many processes are worth running here."""

import math
import os
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# Files that, read in order, give a quota and its period: in cgroup v2, then in v1.
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cpus(cgroup: Path = CGROUP) -> int:
    """The cores that this process may run on, capped by its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in QUOTA_FILES:
        if (cgroup / names[0]).exists():
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota.isdigit():  # No limit is spelt "max" or "-1".
                return min(cores, math.ceil(int(quota) / int(period)))
    return cores
