"""Self-critical training: raise the CIDEr of a captioner's own samples. Any captioner will do."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn

from vidlex.core.device import put
from vidlex.decoding.interface import BANNED
from vidlex.decoding.sampling import sample
from vidlex.metrics.cider import CiderD
from vidlex.text.tokens import ends_badly
from vidlex.text.vocabulary import BOS, EOS, PAD, SPECIALS
from vidlex.training.captioner import Captioner
from vidlex.training.captioning import Split, Validation
from vidlex.training.config import SelfCriticalConfig
from vidlex.training.packing import pack


def advantages(rewards: np.ndarray, greedy: np.ndarray | None = None) -> np.ndarray:
    """(clips, samples) rewards less the greedy caption's, or else the other samples' mean."""
    if greedy is not None:
        return rewards - greedy[:, None]
    differences: np.ndarray = (rewards[:, :, None] - rewards[:, None]).sum(2)
    return differences / (rewards.shape[1] - 1)


def policy_loss[State](
    model: Captioner[State], start: State, samples: Tensor, advantage: np.ndarray
) -> Tensor:
    """The mean of −advantage × log P over the samples' tokens, each up to its first EOS."""
    rows = [[[BOS, *_until_end(ids)] for ids in clip] for clip in samples.tolist()]
    # The same bans as in sampling, or this would be the gradient of another policy.
    losses = model.token_losses(start, pack(rows, False), BANNED)
    weights = advantage.ravel().repeat([len(ids) - 1 for row in rows for ids in row])
    return (losses * put(weights.astype(np.float32), losses.device)).mean()


def _until_end(ids: list[int]) -> list[int]:
    return ids[: ids.index(EOS) + 1] if EOS in ids else ids


def _evaluate_with_gradients(model: nn.Module) -> None:
    """Turn off dropout and freeze batch statistics. Recurrent layers stay in training mode, since
    cuDNN has no backward pass otherwise."""
    for module in model.modules():
        module.training = isinstance(module, nn.RNNBase)


class SelfCritical:
    def __init__(
        self, model: Captioner, config: SelfCriticalConfig, train: Split, val: Split
    ) -> None:
        self.model, self.config, self.features = model, config, train[1]
        self.validate = Validation(model, val, config.beam)
        # EOS counts as a word. Otherwise a caption that stops at "with a" is rewarded.
        tokenize = model.vocabulary.tokenize
        self.reward = CiderD(
            [[[*tokenize(text), SPECIALS[EOS]] for text in clip.captions] for clip in train[0]]
        )

    def batches(self, epoch: int, rng: np.random.Generator) -> list[Sequence[int]]:
        size = max(1, self.config.batch_size // self.config.samples)
        return list(batched(rng.permutation(len(self.features)).tolist(), size))

    def losses(self, batch: Sequence[int], rng: np.random.Generator) -> dict[str, Tensor]:
        model, clips, count = self.model, np.array(batch), self.config.samples + 1
        _evaluate_with_gradients(model)
        features = self.features(clips, model.readings, rng)
        start = model.start(features)

        greedy = (torch.arange(count, device=features[0].device) == 0).expand(len(clips), -1)
        ids = sample(model, start, greedy, model.vocabulary.max_words)
        torch.clear_autocast_cache()  # it now holds casts of the weights that carry no gradient
        words = model.vocabulary.words
        said = [[words[n] for n in row if n != PAD] for row in ids.flatten(0, 1).tolist()]
        rewards = self.reward(said, clips.repeat(count)).reshape(len(clips), count)

        baseline = rewards[:, 0] if self.config.baseline == "greedy" else None
        loss = policy_loss(model, start, ids[:, 1:], advantages(rewards[:, 1:], baseline))
        likeliest = [[word for word in row if word != SPECIALS[EOS]] for row in said[::count]]
        logged = {
            "sample reward": 100 * rewards[:, 1:].mean(),
            "greedy reward": 100 * rewards[:, 0].mean(),
            "length": np.mean([len(caption) for caption in likeliest]),
            "bad endings": 100 * np.mean([ends_badly(caption) for caption in likeliest]),
        }
        return {"loss": loss} | {name: loss.new_tensor(value) for name, value in logged.items()}
