"""Finds the package that `build_package` made for this Python, here and in child processes."""

import os
import sys

import pytest

from support import ADATA

PACKAGE = str(ADATA.parent / sys.implementation.cache_tag)
sys.path.insert(0, PACKAGE)
os.environ["PYTHONPATH"] = PACKAGE

pytest.register_assert_rewrite("objects")
