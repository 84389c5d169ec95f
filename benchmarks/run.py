"""Time vidlex beside its peers, and write reports/benchmarks.json and reports/waits.json.

Names as arguments run only those, and write nothing.
"""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import torch

from vidlex.core.device import best_device, fast_dtype
from vidlex.core.revisions import limit_hub_timeout

# The module, the function and its arguments.
BENCHMARKS = {
    **{f"train_{m}": ("training", "speed", m) for m in ("rsfd", "hmn", "hgr", "vltint")},
    "train_dss": ("training", "dss_speed"),
    "beam": ("decoding", "beam_speed"),
    "match": ("decoding", "matching_speed"),
    "reward": ("reward", "reward_speed"),
    "score": ("scoring", "speed"),
    "extract": ("extraction", "speed"),
    "waits": ("waits", "speed"),
}


def hardware() -> str:
    device = best_device()
    if device.type == "cuda":
        return torch.cuda.get_device_name()
    name = torch.cpu.get_capabilities().get("cpu_name", "CPU")
    return f"{name}, {os.cpu_count()} cores, {fast_dtype(device)}"


def measure(module: str, function: str, *arguments: str) -> list[dict]:
    limit_hub_timeout()  # the peers load models too
    rows = getattr(import_module(module), function)(*arguments)
    return [row | {"hardware": hardware()} for row in rows]


if __name__ == "__main__":
    files: dict[str, list[dict]] = {"benchmarks": [], "waits": []}
    for name in sys.argv[1:] or BENCHMARKS:
        # A process for each, so that none inherits another's memory or threads.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            for row in pool.submit(measure, *BENCHMARKS[name]).result():
                files["waits" if name == "waits" else "benchmarks"].append(row)
                line = (
                    "{seconds} s" if name == "waits" else "{ours} and {peer} {unit}, ratio {ratio}"
                )
                print(row["name"], line.format(**row), sep=": ", flush=True)
    for name, rows in {} if sys.argv[1:] else files.items():
        path = Path(__file__).parents[1] / "reports" / f"{name}.json"
        path.write_text(json.dumps(rows, indent=1) + "\n")
