"""The manual's examples and the docstrings' examples run, and the manual's links lead somewhere."""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastaspect as fa
from tests.support import SAMPLE

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(fa.__path__, "fastaspect.")]
EXTRAS = "dask", "jieba", "matplotlib", "openpyxl", "pandas", "polars", "pyarrow", "sklearn"

pytestmark = pytest.mark.filterwarnings("ignore::fastaspect.FastaspectWarning")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_a_folder_with_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "reviews.csv")


def need_the_extras():
    for extra in EXTRAS:
        pytest.importorskip(extra)


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="needs bash")
@every_page
def test_examples_run(page):
    """Blocks marked `python` or `sh` run. Commands that install or benchmark are marked `bash`."""
    need_the_extras()
    names = {}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    ):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            command = ["bash", "-e", "-o", "pipefail", "-c", code]
            result = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True)
            assert result.returncode == 0, (code, result.stderr)


def test_the_worked_example_runs(capsys):
    need_the_extras()
    names = runpy.run_path(str(ROOT / "examples" / "findings_from_a_frame.py"))
    assert names["tagged"]["themes"].notna().any()
    assert set(os.listdir()) >= {
        "themes-by-month.png",
        "report.html",
        "themes.toml",
        "findings.npz",
    }
    assert "reviews match" in capsys.readouterr().out


@every_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in fa.__all__ if not re.search(rf"`(fa\.)?{name}\b", reference)] == []


def test_docstring_examples_run():
    need_the_extras()
    names = ["fastaspect", *(name for name in MODULES if "._" not in name)]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 50
