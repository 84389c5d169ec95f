"""What a new clip captioner is made from. docs/new-method.md shows one."""

from vidlex.training.captioner import Captioner
from vidlex.training.features import Reading
from vidlex.training.packing import Packed

__all__ = ["Captioner", "Packed", "Reading"]
