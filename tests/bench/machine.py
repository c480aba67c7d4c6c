"""What the benchmarks say of the machine."""

import platform
import re
from pathlib import Path


def cpu_name() -> str:
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    found = [re.search(rf"^{key}\s*: (.*)", info, re.MULTILINE) for key in ("model name", "cpu family", "model")]
    values = [match[1] for match in found if match]
    return "{} (family {}, model {})".format(*values) if len(values) == len(found) else platform.machine()
