"""What an extractor takes and gives."""

from collections.abc import Callable
from typing import Any

import numpy as np

type Rows = dict[str, np.ndarray]
"""Columns of equal length."""

type Extractor = Callable[[Any], Rows]
"""Turns one clip's (frames, height, width, 3) uint8 into `features` and further columns.

There is one row a frame, unless a `frame` column says which frame each row comes from. An extractor
that reads captions takes each event's captions in place of pixels.
"""
