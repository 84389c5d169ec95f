"""Ray is started only inside a network namespace of the test's own."""

import shutil
import subprocess
import sys

import pytest
from loopback import ISOLATED
from small_project import ENV, ROOT, copy_of, dvc, stages_run, study_file

from vidlex.core.errors import VidlexError
from vidlex.pipeline.cluster import joined


@pytest.fixture
def isolated(project, tmp_path):
    """A copy of the project, and a way to run a command there without a network."""
    pytest.importorskip("ray", reason="Ray is not installed; `make ray` adds it")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("this system refuses a network namespace, and Ray is not started without one")
    copy = copy_of(project, tmp_path)

    def run(*command, **variables):
        variables["HOME"] = str(tmp_path)  # where Ray keeps its token
        options = {"cwd": copy, "env": ENV | variables, "capture_output": True, "text": True}
        return subprocess.run([*ISOLATED, *map(str, command)], **options, timeout=900)

    return copy, run


def test_two_nodes_give_dvcs_results_despite_a_killed_worker_and_a_failing_run(project, isolated):
    copy, run = isolated
    for made in ("runs", "studies/own/records", "reports", ".cache", ".dvc/cache"):
        shutil.rmtree(copy / made)
    with study_file(copy) as study:
        study |= {"arms": ["rsfd/baseline", "hmn/full", "hmn/full_scst"], "pages": ["data"]}
        study["methods"]["rsfd"]["variants"]["broken"] = {"training": {"learning_rate": 10**30}}
        study["arms"].append("rsfd/broken")

    done = run(sys.executable, ROOT / "tests/two_nodes.py")
    assert "on 2 nodes, and one worker was killed" in done.stdout, done.stdout + done.stderr
    assert "features, part 2 is done" in done.stdout
    assert "Computing features for 0 of" in done.stdout
    assert done.returncode == 1
    assert "1 of 5 failed" in done.stderr  # four runs and one preparation
    assert "train@rsfd/broken-1: The loss diverged" in done.stderr

    # On this machine alone, whatever cluster the environment names.
    with study_file(copy) as study:
        study["arms"].remove("rsfd/broken")
    (copy / "studies/own/records/rsfd/baseline-1.json").unlink()
    done = run("vidlex", "sweep", "--study", "own", RAY_ADDRESS="127.0.0.1:9")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "train@rsfd/baseline-1 is done (1 of 1)" in done.stdout
    assert stages_run(dvc(copy, "repro")) == ["plan"]
    for arm in study["arms"]:
        record = f"studies/own/records/{arm}-1.json"
        assert (copy / record).read_text() == (project / record).read_text()


def test_a_run_that_fits_no_machine_is_refused_and_no_port_is_open_to_others(isolated):
    script = """
import pathlib, psutil, vidlex
from vidlex.pipeline.cluster import joined
with joined(None, 1, 0, pathlib.Path()):
    listening = [c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN"]
    print({address.removeprefix("::ffff:") for address in listening})
vidlex.sweep(threads=10_000)
"""
    done = isolated[1](sys.executable, "-c", script)
    assert done.stdout.strip() == "{'127.0.0.1'}", done.stdout + done.stderr
    assert "No machine has 10000 cores" in done.stderr


@pytest.mark.parametrize(("threads", "gpus"), [(0, None), (1, -1), (1, 1.5)])
def test_impossible_shares_are_refused_before_ray_starts(threads, gpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(VidlexError, match="threads must be"), joined(None, threads, gpus, ROOT):
        pass
