"""Does a captioner use rare words, and use them rightly?"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vidlex.metrics.measure import Measure, mean_measure, percentage
from vidlex.text.frequency import CLASSES
from vidlex.text.language import Language, language_of
from vidlex.text.tokens import ends_badly, tokenize

DISTINCT = "distinct words"


class LongTail:
    """Word recall and precision by frequency class, and shares of novel and cut-off captions.

    Words are counted once a clip. A word is right if any reference of that clip has it. A word
    outside the training vocabulary has no class and is not counted. In a language other than
    English, only an empty caption is known to end badly.
    """

    def __init__(
        self, references: Sequence[Sequence[str]], classes: Mapping[str, str], train: Iterable[str]
    ) -> None:
        self._classes = classes
        language = language_of(text for group in references for text in group)
        self._english = language == Language.ENGLISH
        self._seen = {tuple(tokenize(text)) for text in set(train)}
        self._truths = [{w for text in group for w in tokenize(text)} for group in references]
        self._wanted = self._by_class(self._truths)

    def _by_class(self, clips: Iterable[set[str]]) -> np.ndarray:
        labels = ([self._classes.get(word) for word in words] for words in clips)
        return np.array([[clip.count(name) for name in CLASSES] for clip in labels])

    def __call__(self, captions: Sequence[str]) -> dict[str, Measure]:
        tokens = [tokenize(text) for text in captions]
        said = self._by_class(map(set, tokens))
        right = self._by_class(
            truth & set(words) for truth, words in zip(self._truths, tokens, strict=True)
        )
        measures = {
            f"{name} {metric}": Measure(np.stack([right[:, n], total[:, n]], -1), percentage)
            for n, name in enumerate(CLASSES)
            for metric, total in (("recall", self._wanted), ("precision", said))
        }
        novel = np.array([tuple(words) not in self._seen for words in tokens], dtype=float)
        broken = [ends_badly(words) if self._english else not words for words in tokens]
        return measures | {
            "novel captions": mean_measure(novel),
            "bad endings": mean_measure(np.array(broken, dtype=float)),
        }


def distinct_words(captions: Iterable[str]) -> int:
    return len({word for text in captions for word in tokenize(text)})
