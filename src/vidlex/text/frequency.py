"""Sorting words into high-frequency (HFT), low-frequency (LFT) and unmarked (UMT) ones.

The rules are from Zhong et al. (AAAI 2023). The long-tail metrics judge every captioner by them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vidlex.core.corpus import Clip
from vidlex.core.errors import require_positive
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import TextConfig, Vocabulary

HFT, LFT, UMT = CLASSES = ("HFT", "LFT", "UMT")

type TokensByVideo = Sequence[Sequence[Sequence[str]]]


@dataclass(frozen=True)
class FrequencyConfig:
    gamma: float = 0.015  # ratio rule: share of one video's words
    delta: float = 0.0015  # ratio rule: occurrences per caption in the corpus
    count_share: float = 0.001  # count rule: the cut-off, as a share of the number of captions

    def __post_init__(self) -> None:
        require_positive(self, "gamma", "delta", "count_share")


class WordStatistics:
    """All that the two rules need to know about the training captions."""

    def __init__(self, videos: TokensByVideo) -> None:
        self.captions = sum(map(len, videos))
        self.counts: Counter[str] = Counter()
        self.peak_share: dict[str, float] = {}  # the largest video ratio over all videos
        for captions in videos:
            counts = Counter(word for caption in captions for word in caption)
            self.counts.update(counts)
            total = counts.total()
            for word, count in counts.items():
                self.peak_share[word] = max(self.peak_share.get(word, 0.0), count / total)

    def by_ratio(self, word: str, gamma: float, delta: float) -> str:
        """A word that is typical of no video is LFT, however common it is overall."""
        if self.peak_share[word] < gamma:
            return LFT
        return HFT if self.counts[word] / self.captions >= delta else UMT

    def by_count(self, word: str, share: float) -> str:
        return LFT if self.counts[word] < round(share * self.captions) else HFT


def tokens_by_video(clips: Sequence[Clip]) -> TokensByVideo:
    videos = groupby(clips, lambda clip: clip.video.id)
    return [[tokenize(text) for clip in group for text in clip.captions] for _, group in videos]


def word_classes(
    videos: TokensByVideo, vocabulary: Vocabulary, thresholds: FrequencyConfig
) -> dict[str, dict[str, str]]:
    """Each word's class under each of the two rules."""
    words, gamma, delta = WordStatistics(videos), thresholds.gamma, thresholds.delta
    return {
        "ratio": {word: words.by_ratio(word, gamma, delta) for word in vocabulary.counts},
        "count": {word: words.by_count(word, thresholds.count_share) for word in vocabulary.counts},
    }


def build_vocabulary(videos: TokensByVideo, text: TextConfig, split: FrequencyConfig) -> Vocabulary:
    """The vocabulary of the training videos, labelled by both rules."""
    vocabulary = Vocabulary.build((caption for video in videos for caption in video), text)
    vocabulary.classes = word_classes(videos, vocabulary, split)
    return vocabulary
