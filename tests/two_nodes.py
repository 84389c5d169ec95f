"""A sweep on a Ray cluster of two nodes, one of whose workers is killed while its notebook runs."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import mkdtemp

import psutil

ADDRESS = "127.0.0.1:6379"
START = ["ray", "start", "--num-cpus=1", "--object-store-memory=100000000", "--disable-usage-stats"]
START += ["--node-ip-address=127.0.0.1"]

os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
head = ["--head", "--port=6379", "--include-dashboard=false", f"--temp-dir={mkdtemp()}"]
for node in (head, [f"--address={ADDRESS}"]):
    subprocess.run([*START, *node], check=True, stdout=subprocess.DEVNULL)
sweep = subprocess.Popen(["vidlex", "sweep", "--study", "own", "--address", ADDRESS])

nodes, victim = set(), None
while sweep.poll() is None:
    time.sleep(0.2)
    for raylet in (p for p in psutil.process_iter(["name"]) if p.info["name"] == "raylet"):
        with suppress(psutil.NoSuchProcess, IndexError):
            for worker in (p for p in raylet.children() if "train@" in p.cmdline()[0]):
                nodes.add(raylet.pid)
                kernels = [p for p in worker.children() if p.cpu_times().user > 1]
                if kernels and not victim and "@hmn" in worker.cmdline()[0]:
                    (victim := worker).kill()
                    assert not psutil.wait_procs(kernels, timeout=10)[1], "its kernel lives on"
print(f"Runs were on {len(nodes)} nodes, and {'one' if victim else 'no'} worker was killed.")
sys.exit(sweep.returncode)
