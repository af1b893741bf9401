"""Run clang-tidy on each file of a build, unless it has passed before with the same inputs.

usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD, CACHE = map(Path, sys.argv[1:])
TIDY = ["clang-tidy", "--quiet", "-p", str(BUILD), "--extra-arg=-Wno-unknown-warning-option"]
# Python 3.13's headers do not find out by themselves that clang 14 has them.
TIDY += ["--extra-arg=-D_Py_USE_GCC_BUILTIN_ATOMICS=1"]
SETTINGS = subprocess.check_output([*TIDY, "--version"]) + Path(".clang-tidy").read_bytes()


def fingerprint(unit: dict[str, str]) -> str:
    """Covers the flags and every included file, but not where the checkout is."""
    compiler = shlex.split(re.sub(r" -o \S+", "", unit["command"]))
    rule = subprocess.check_output([*compiler, "-M"], cwd=unit["directory"], text=True)
    included = shlex.split(rule.replace("\\\n", ""))[1:]
    texts = [Path(unit["directory"], name).read_bytes() for name in included]
    inputs = b"\0".join([SETTINGS, shlex.join(TIDY + compiler + included).encode(), *texts])
    return hashlib.sha256(inputs.replace(os.getcwdb(), b"")).hexdigest()


def passes(unit: dict[str, str]) -> bool:
    verdict = CACHE / fingerprint(unit)
    if not verdict.exists():
        result = subprocess.run([*TIDY, unit["file"]], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
        verdict.touch()
    return True


CACHE.mkdir(parents=True, exist_ok=True)
units = json.loads((BUILD / "compile_commands.json").read_text())
# nanobind's own sources are compiled with ours.
ours = [unit for unit in units if "nanobind-static" not in unit["command"]]
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    passed = list(pool.map(passes, ours))
sys.exit(0 if all(passed) else 1)
