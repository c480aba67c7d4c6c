"""PlatformIO runs this in the library's folder before it looks for sources."""

import shutil
import subprocess
from pathlib import Path

from SCons.Script import DefaultEnvironment

TARGETS = {"cortex-m4": "cortex-m4", "cortex-m7": "cortex-m4"}

environment = DefaultEnvironment()
cpu = environment.BoardConfig().get("build.cpu", "") if "BOARD" in environment else ""
Path("generated").mkdir(exist_ok=True)
shutil.copy("../classify.c", "generated")
options = ["--name", "model", "--target", TARGETS.get(cpu, "scalar"), "--share-io", "--optimize", "ram", "--self-test"]
subprocess.run(["convgen", "../model.json", "-o", "generated/model.c", *options], check=True)
