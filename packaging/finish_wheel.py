"""Add the licences and the launcher to a wheel that auditwheel has repaired.

usage: finish_wheel.py UNPACKED_WHEEL
"""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# Debian's igraph links GLPK, which is under version 3 or later.
WITH_FOOTPRINTING = "GPL-3.0-or-later AND LicenseRef-Bundled"
# Debian's HDF5 links curl, and through it GnuTLS, GMP and others under the LGPL.
WITHOUT_FOOTPRINTING = "MIT AND LGPL-3.0-or-later AND LicenseRef-Bundled"

COMPILED_IN = {"libcli11-dev", "libutfcpp-dev", "nlohmann-json3-dev"}
COMPILED_INTO_FOOTPRINTING = {"libeigen3-dev", "libspectra-dev", "node-d3-array", "node-d3-zoom"}

INDEX = """This wheel holds code from these Debian packages, each under the terms in the file of its
name. Those refer to /usr/share/common-licenses, of which common-licenses/ is a copy. On Debian,
`apt-get source SOURCE=VERSION` fetches the source of each.

PACKAGE SOURCE=VERSION
"""


def dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def package_of(library: Path) -> str:
    original = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)  # auditwheel adds a hash.
    return dpkg_query("--search", f"*/lib/*-linux-gnu/*{original}").split(":")[0]


def copy_licences(packages: list[str], folder: Path) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
    (nanobind,) = (file for file in metadata.files("nanobind") or () if file.name == "LICENSE")
    (folder / "nanobind").write_text(nanobind.read_text())
    line = "${Package} ${source:Package}=${source:Version}\n"
    (folder / "README").write_text(INDEX + dpkg_query("--show", "-f", line, *packages))


def main(wheel: Path) -> None:
    (info,) = wheel.glob("*.dist-info")
    packages = {package_of(library) for library in wheel.glob("*.libs/*")} | COMPILED_IN
    footprinting = any(wheel.glob("*.libs/libigraph*"))
    if footprinting:
        packages |= COMPILED_INTO_FOOTPRINTING
    licences = info / "licenses"
    copy_licences(sorted(packages), licences / "bundled")

    files = sorted(file for file in licences.glob("bundled/**/*") if file.is_file())
    fields = f"License-Expression: {WITH_FOOTPRINTING if footprinting else WITHOUT_FOOTPRINTING}\n"
    fields += "".join(f"License-File: {file.relative_to(licences)}\n" for file in files)
    before, after = (info / "METADATA").read_text().split("License-Expression: MIT\n")
    (info / "METADATA").write_text(before + fields + after)

    # auditwheel's own launcher does not find the program after `pip install --user`.
    (launcher,) = wheel.glob("*.data/scripts/adata")
    shutil.copyfile(Path(__file__).with_name("launcher.py"), launcher)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
