"""The Makefile's environment and `make study`, with stand-ins for conda and DVC."""

import os
import shutil
import subprocess

import pytest
from small_project import ROOT

CONDA = """#!/bin/sh
[ "$1" = create ] && exec mkdir -p "$5/lib/python3.12/site-packages/en_core_web_sm"
mkdir -p .conda/bin .conda/lib/python3.14/site-packages && echo "$BUILD" > .conda/build
printf '#!/bin/sh\\n' > .conda/bin/python
printf '#!/bin/sh\\necho "dvc ran in $PWD"\\n' > .conda/bin/dvc
chmod +x .conda/bin/*
case "$BUILD" in failing) exit 1 ;; killed) kill -KILL $PPID ;; esac
"""


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my project"
    (folder / "notebooks").mkdir(parents=True)
    names = "Makefile", "environment.yml", "pyproject.toml", "params.yaml", "dvc.yaml"
    for name in (*names, "notebooks/lab-settings.json"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "conda").write_text(CONDA)
    (folder / "conda").chmod(0o755)
    return folder


def make(checkout, *arguments, build="first"):
    variables = {"PATH": os.environ["PATH"], "BUILD": build}
    command = ["make", "CONDA=./conda", *arguments]
    return subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)


def rebuild(checkout, build):
    return make(checkout, "--assume-new=environment.yml", "env", build=build)


def test_a_folder_that_it_did_not_make_is_kept(checkout):
    (checkout / ".conda").mkdir()
    (checkout / ".conda/mine").write_text("kept")
    done = make(checkout)
    assert done.returncode
    assert "was not made by this Makefile" in done.stderr
    assert [(p.name, p.read_text()) for p in (checkout / ".conda").iterdir()] == [("mine", "kept")]


def test_a_failed_or_killed_rebuild_leaves_the_old_environment(checkout):
    assert rebuild(checkout, "failing").returncode
    assert not list(checkout.glob(".conda*"))
    assert not rebuild(checkout, "first").returncode
    assert rebuild(checkout, "killed").returncode
    assert rebuild(checkout, "failing").returncode
    assert (checkout / ".conda/build").read_text() == "first\n"
    assert not rebuild(checkout, "second").returncode
    assert (checkout / ".conda/build").read_text() == "second\n"
    assert [path.name for path in checkout.glob(".conda*")] == [".conda"]


def test_a_study_runs_in_its_own_folder(checkout):
    (checkout / "studies/pets").mkdir(parents=True)
    (checkout / "studies/pets/params.yaml").write_text("name: pets")
    assert f"dvc ran in {checkout}/studies/pets\n" in make(checkout, "study", "STUDY=pets").stdout
    assert (checkout / "studies/pets/dvc.yaml").resolve() == checkout / "dvc.yaml"
    for default in ([], ["STUDY=toy"]):
        assert f"dvc ran in {checkout}\n" in make(checkout, "study", *default).stdout
    done = make(checkout, "study", "STUDY=pest")
    assert "There is no studies/pest/params.yaml" in done.stderr
    assert "dvc ran" not in done.stdout
