"""Runs a tutorial's code as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import ADATA, ROOT


def blocks(name, language):
    page = (ROOT / "docs" / name).read_text()
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def follow(name):
    """Returns what the tutorial printed, and leaves its files in build/tutorial.

    The shell's blocks run first. Python's then run in one process, as a notebook's cells do.
    """
    script = [*blocks(name, "sh"), "python - <<'END'", *blocks(name, "python"), "END"]
    Path("bench").symlink_to(ROOT / "bench")
    path = os.pathsep.join(
        [str(ADATA.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    result = subprocess.run(
        ["bash", "-euc", "\n".join(script)],
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
