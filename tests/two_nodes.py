"""A sweep on a Ray cluster of two nodes, one of whose workers is killed while its notebook runs."""

import os
import secrets
import signal
import subprocess
import sys
import time
from tempfile import mkdtemp

import psutil

ADDRESS = "127.0.0.1:6379"
START = ["ray", "start", "--num-cpus=1", "--object-store-memory=100000000", "--disable-usage-stats"]
START += ["--node-ip-address=127.0.0.1"]

os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
head = ["--head", "--port=6379", "--include-dashboard=false", f"--temp-dir={mkdtemp()}"]
for node in (head, [f"--address={ADDRESS}"]):
    subprocess.run([*START, *node], check=True, stdout=subprocess.DEVNULL)
sweep = subprocess.Popen(["vidlex", "sweep", "--address", ADDRESS])

nodes, victim = set(), None
while sweep.poll() is None:
    time.sleep(0.2)
    for process in psutil.process_iter(["cmdline", "ppid"]):
        title = " ".join(process.info["cmdline"] or ())
        if title.startswith("ray::") and "@own" in title:
            nodes.add(process.info["ppid"])
        kernels = process.children() if not victim and title.startswith("ray::hmn@") else []
        if any(kernel.cpu_times().user > 2.5 for kernel in kernels):
            os.kill(victim := process.pid, signal.SIGKILL)
            assert not psutil.wait_procs(kernels, timeout=10)[1], "its kernel lives on"
print(f"Runs were on {len(nodes)} nodes, and {'one' if victim else 'no'} worker was killed.")
sys.exit(sweep.returncode)
