"""Runs the tutorials' commands as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ADATA, ROOT

pytestmark = pytest.mark.newest


def follow(name):
    """Returns what the tutorial printed, and leaves its files in build/tutorial."""
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    script = [code if kind == "sh" else f"python - <<'END'\n{code}END" for kind, code in blocks]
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


def test_footprinting():
    printed = follow("tutorial-footprinting.md")
    closed, opened = sorted(map(float, re.findall(r"^\d+ +([\d.]+)$", printed, re.MULTILINE)))
    assert closed < 0.4 < 0.9 < opened
    assert Path("build/tutorial/umap.png").stat().st_size > 10_000


def test_velocity():
    printed = follow("tutorial-velocity.md")
    assert re.search(r"^2\d\d cells, (28|29|30)% unspliced$", printed, re.MULTILINE)
