"""Time vidlex beside a peer in the same run, and write reports/benchmarks.json."""

import json
import os
from pathlib import Path

import reward
import torch
import training

from vidlex.device import best_device, fast_dtype


def hardware() -> str:
    device = best_device()
    if device.type == "cuda":
        return torch.cuda.get_device_name()
    name = torch.cpu.get_capabilities().get("cpu_name", "CPU")
    return f"{name}, {os.cpu_count()} cores, {fast_dtype(device)}"


results = []
for measure in (training.rsfd_speed, reward.reward_speed):
    for row in measure():
        row |= {key: round(row[key], 1) for key in ("ours", "peer")}
        results.append(row | {"ratio": round(row["ours"] / row["peer"], 2), "hardware": hardware()})
        print("{name}: {ours} against {peer} {unit}, ratio {ratio}".format(**results[-1]))
path = Path(__file__).parents[1] / "reports" / "benchmarks.json"
path.parent.mkdir(exist_ok=True)
path.write_text(json.dumps(results, indent=1) + "\n")
