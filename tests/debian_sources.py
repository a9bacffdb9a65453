"""Real compiler sources from Debian's packages, for tests that CI runs.

Import a fixture into a test module to use it: `from debian_sources import gcc_tree  # noqa: F401`.
"""

import glob
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

GCC_TARBALL = Path("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz")
GCC_FOLDERS = ("gcc", "include", "libcpp")
GCC_LEFT_OUT = ("gcc/testsuite", "gcc/ada", "gcc/po")


def require(present, package):
    """Skip the test without the package, except in CI, which must have it."""
    if not present:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"needs Debian's {package}")


def mlir_headers(version):
    """Debian's packages of two versions conflict, so `MLIR_22` names an unpacked one."""
    prefix = Path(os.environ.get(f"MLIR_{version}", f"/usr/lib/llvm-{version}"))
    require((prefix / "include/mlir/IR/OpBase.td").exists(), f"libmlir-{version}-dev")
    return prefix / "include"


def unpack_gcc():
    """The root of GCC's sources. They are unpacked once and shared, so never write to them."""
    require(GCC_TARBALL.exists(), "gcc-12-source")
    cache = Path(tempfile.gettempdir(), f"xrefd-test-sources-{os.getuid()}")
    root = cache / f"gcc-12.2.0-{GCC_TARBALL.stat().st_size}"
    if not root.exists():
        cache.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=cache))
        try:
            subprocess.run(
                ["tar", "-xf", GCC_TARBALL, "-C", partial, "--strip-components=1"]
                + [f"--exclude=gcc-12.2.0/{folder}" for folder in GCC_LEFT_OUT]
                + [f"gcc-12.2.0/{folder}" for folder in GCC_FOLDERS],
                check=True,
            )
            partial.rename(root)
        except OSError:
            if not root.exists():  # otherwise a parallel run got there first
                raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return root


@pytest.fixture(scope="session")
def gcc_tree():
    return unpack_gcc()


@pytest.fixture(scope="session")
def gcc_built_headers():
    """The folder of the headers that a real build of GCC 12 for x86 made."""
    folders = glob.glob("/usr/lib/gcc/x86_64-linux-gnu/12/plugin/include")
    require(folders, "gcc-12-plugin-dev for x86-64")
    return Path(folders[0])
