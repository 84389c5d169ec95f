"""The vocabulary: words of the training captions, with their counts and frequency classes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from vidlex.core.errors import VidlexError, require_positive
from vidlex.core.files import read_versioned, write_versioned
from vidlex.text.tokens import join_tokens, spaced_words, tokenize

FORMAT = 2
SPECIALS = ("<pad>", "<unk>", "<bos>", "<eos>")
PAD, UNK, BOS, EOS = range(len(SPECIALS))


@dataclass(frozen=True)
class TextConfig:
    min_count: int = 1
    max_words: int | None = 28  # tokens; longer captions are cut, and None cuts the longest 1%

    def __post_init__(self) -> None:
        require_positive(self, "min_count")
        if self.max_words is not None:
            require_positive(self, "max_words")


@dataclass
class Vocabulary:
    counts: dict[str, int]  # commonest first
    max_words: int
    classes: dict[str, dict[str, str]] = field(default_factory=dict)  # rule -> word -> class
    # False for a vocabulary of format 1, in which a whole Chinese sentence is one word.
    splits_scripts: bool = True

    @classmethod
    def build(cls, captions: Iterable[Sequence[str]], config: TextConfig) -> Self:
        counts: Counter[str] = Counter()
        lengths = []
        for caption in captions:
            counts.update(caption)
            lengths.append(len(caption))
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        if not (kept := {word: n for word, n in ranked if n >= config.min_count}):
            raise VidlexError(f"No training word occurs text.min_count = {config.min_count} times.")
        return cls(kept, config.max_words or sorted(lengths)[99 * len(lengths) // 100])

    @cached_property
    def words(self) -> list[str]:
        return [*SPECIALS, *self.counts]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.counts, len(SPECIALS))}

    def __len__(self) -> int:
        return len(self.words)

    def tokenize(self, caption: str) -> list[str]:
        """A caption cut in the way that this vocabulary's words were."""
        return tokenize(caption) if self.splits_scripts else spaced_words(caption)

    def encode(self, caption: Sequence[str]) -> list[int]:
        return [BOS, *(self.ids.get(word, UNK) for word in caption[: self.max_words]), EOS]

    def decode(self, ids: Iterable[int]) -> str:
        words = [self.words[index] for index in ids if index not in (PAD, BOS, EOS)]
        return join_tokens(words) if self.splits_scripts else " ".join(words)

    def ids_in(self, rule: str, word_class: str) -> list[int]:
        return [index for word, index in self.ids.items() if self.classes[rule][word] == word_class]

    def save(self, path: Path) -> None:
        write_versioned(path, FORMAT, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_versioned(path, FORMAT, {1: _from_format_1}))


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"splits_scripts": False}
