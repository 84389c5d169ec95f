"""Loading frozen transformers models, by hub name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from vidlex.core.device import best_device, fast_dtype, keep_freed_memory
from vidlex.core.errors import VidlexError
from vidlex.core.revisions import limit_hub_timeout


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Name the model in any failure, and hide the loader's lists of unused weights."""
    limit_hub_timeout()
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise VidlexError(f"Cannot load the model {name}: {reason}") from None
    finally:
        transformers.logging.set_verbosity(verbosity)


def load_frozen(loader: Any, name: str, revision: str | None) -> Any:
    """`revision` comes from `revision_of`. It plays no part in loading a folder."""
    keep_freed_memory()
    device = best_device()
    model, report = loader.from_pretrained(
        name,
        revision=revision,
        dtype=fast_dtype(device),
        use_safetensors=True,
        output_loading_info=True,
    )
    if report["missing_keys"]:  # they would be left random
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    return model.to(device, memory_format=torch.channels_last).eval()
