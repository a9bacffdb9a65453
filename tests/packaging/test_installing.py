"""A wheel, an sdist and a git URL each install outside the checkout and do the main job.

These download packages and compile the grammar, so they run only with CI=true.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    os.environ.get("CI") != "true", reason="slow and needs the network; set CI=true to run"
)

CHECKOUT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """All three come from the last commit, so a file that was never added is missed here too."""
    folder = tmp_path_factory.mktemp("packages")
    clone, built = folder / "clone", folder / "dist"
    run("git", "clone", "--quiet", CHECKOUT, clone)
    # With no flag, the wheel is built from the sdist.
    run(sys.executable, "-m", "build", "--outdir", built, clone, cwd=folder)
    [wheel], [sdist] = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": str(wheel), "sdist": str(sdist), "git": f"git+{clone.as_uri()}"}


def with_pip(source, folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
    run(*pip, "install", "--no-compile", source, cwd=folder)
    return folder / "bin" / "xrefd"


def with_uv(source, folder):
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    run(*UV, "tool", "install", "--python", sys.executable, source, env=os.environ | places)
    return folder / "bin" / "xrefd"


@pytest.mark.parametrize("install", [with_pip, with_uv])
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_installed_copy_does_the_main_job(sources, kind, install, tmp_path):
    xrefd = install(sources[kind], tmp_path / "installed")
    sample = shutil.copytree(CHECKOUT / "sample", tmp_path / "sample")
    (sample / "Extra.td").write_text("class Widget;\ndef Knob : Widget;\n")
    environment = {"HOME": str(tmp_path / "home"), "PATH": os.defpath}

    def refs(name):
        return run(xrefd, "refs", name, "--root", sample, cwd=sample, env=environment)

    assert "widenBranches()" in refs("Block::Offset")
    # This one needs the compiled grammar and the profiles.
    assert "def Knob : Widget;" in refs("Extra.td:1:7")
