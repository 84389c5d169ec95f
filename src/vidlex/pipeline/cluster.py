"""Ray, on this machine or at an address that the user gave, and nowhere else."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vidlex.core.errors import VidlexError

GPU_SHARE = 0.25  # the models are small, so several fit on one card
RETRIES = 3  # after a worker or its machine dies; a run goes on from its checkpoint
# Ray reads these when it is imported.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DEDUP_LOGS": "0"}
_LOCAL = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # keeps its ports on the loopback interface


class Cluster:
    def __init__(self, ray: Any, threads: int, gpus: float | None, root: Path) -> None:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        gpus = GPU_SHARE * any(node.get("GPU") for node in nodes) if gpus is None else gpus
        self.slots = sum(
            int(min(node.get("CPU", 0) / threads, node.get("GPU", 0) / gpus if gpus else 1e9))
            for node in nodes
        )
        if not self.slots:  # Ray would wait for ever
            raise VidlexError(f"No machine has {threads} cores and {gpus:g} of a GPU for one run.")
        settings = {name: value for name, value in os.environ.items() if name.startswith("VIDLEX_")}
        settings |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
        settings |= {} if gpus else {"CUDA_VISIBLE_DEVICES": ""}
        # A fresh process for each task, since libraries read their thread count only once.
        options = {"num_cpus": threads, "num_gpus": gpus, "max_calls": 1, "max_retries": RETRIES}
        self._ray, self._task = ray, ray.remote(**options)(_in_project)
        self._project = root, settings

    def submit(self, name: str, work: Callable[..., None], *arguments: object) -> Any:
        """A task among the `arguments` must succeed first."""
        return self._task.options(name=name).remote(*self._project, work, *arguments)

    def as_completed(self, tasks: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
        """Each task's name, with its error if it failed."""
        names = {task: name for name, task in tasks.items()}
        while names:
            [task], _ = self._ray.wait(list(names))
            try:
                self._ray.get(task)
            except self._ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                yield names.pop(task), str(cause if isinstance(cause, VidlexError) else error)
            else:
                yield names.pop(task), None


def _in_project(root: Path, settings: dict[str, str], work: Callable, *arguments: object) -> None:
    if not root.is_dir():
        raise VidlexError(f"A worker cannot see {root}. Every machine must share that folder.")
    os.chdir(root)
    os.environ.update(settings)
    work(*arguments)


@contextmanager
def joined(address: str | None, threads: int, gpus: float | None, root: Path) -> Iterator[Cluster]:
    if threads < 1 or not 0 <= (gpus or 0) <= 1:
        raise VidlexError("threads must be at least 1, and gpus from 0 to 1.")
    os.environ.update(_QUIET if address else _QUIET | _LOCAL)
    try:
        import ray
    except ImportError:
        raise VidlexError("A sweep needs Ray. Run `make ray`, or install the ray extra.") from None
    # Without "local", Ray joins whichever cluster it finds.
    local = {"address": "local", "_node_ip_address": "127.0.0.1", "object_store_memory": 2**27}
    where: dict[str, Any] = (
        {"address": address} if address else local | {"include_dashboard": False}
    )
    try:
        ray.init(**where, logging_level="ERROR")
    except (ConnectionError, ValueError) as error:
        raise VidlexError(f"Cannot start or reach Ray at {where['address']}: {error}") from None
    try:
        yield Cluster(ray, threads, gpus, root)
    finally:
        ray.shutdown()
