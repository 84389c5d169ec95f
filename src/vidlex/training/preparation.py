"""Work that is done once for a study, and that several runs then learn from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    """The settings under `preparations.<name>` in a study's file.

    The notebook of that name reads them, and writes the folder runs/<study>/<name>.
    """

    def data_files(self) -> list[str]:
        """The files that it reads, in the data set's folder or by an absolute path."""
        return []

    def pretrained_models(self) -> list[str]:
        """The hub names or folders of the models that it loads."""
        return []

    def needs_parser(self) -> bool:
        """Whether it is sure to need spaCy's English model."""
        return False
