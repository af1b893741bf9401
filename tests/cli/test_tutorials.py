"""The footprinting tutorial. The velocity tutorial needs adatakit, so tests/python has its test."""

import re
from pathlib import Path

import pytest

from tutorials import follow

pytestmark = pytest.mark.newest


def test_footprinting():
    printed = follow("tutorial-footprinting.md")
    closed, opened = sorted(map(float, re.findall(r"^\d+ +([\d.]+)$", printed, re.MULTILINE)))
    assert closed < 0.4 < 0.9 < opened
    assert Path("build/tutorial/umap.png").stat().st_size > 10_000
