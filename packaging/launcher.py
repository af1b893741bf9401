#!python
"""The wheel's `adata` command. The program itself lies beside the libraries that it needs."""

import os
import sys
from importlib.machinery import PathFinder

# Importing the package would load anndata, which takes a second.
package = PathFinder.find_spec("adatakit")
if package is None or package.origin is None:
    sys.exit(f"adata: {sys.executable} does not find adatakit, which holds the program")
site = os.path.dirname(os.path.dirname(package.origin))
os.execv(os.path.join(site, "adatakit.scripts", "adata"), sys.argv)
