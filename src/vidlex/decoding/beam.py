"""Beam search over a batch of clips. Width 1 is greedy decoding."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vidlex.decoding.interface import BANNED, Decoder
from vidlex.text.vocabulary import BOS, EOS, PAD

GROUP = 32  # words that are ranked by their best


def top_k(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(k)`. The best k lie in the k groups with the best maxima, which a CPU finds
    far faster than it ranks them all."""
    groups = scores.shape[-1] // GROUP
    if not scores.is_cpu or groups < 4 * k:
        return scores.topk(k)
    best = scores[..., : groups * GROUP].unflatten(-1, (GROUP, groups)).amax(-2).topk(k).indices
    members = (best[..., None] + groups * torch.arange(GROUP)).flatten(-2)
    rest = torch.arange(groups * GROUP, scores.shape[-1]).expand(*best.shape[:-1], -1)
    candidates = torch.cat([members, rest], -1)
    top, places = scores.gather(-1, candidates).topk(k)
    return top, candidates.gather(-1, places)


@torch.inference_mode()
def beam_search[State](
    model: Decoder[State],
    features: Sequence[Tensor],
    width: int,
    max_words: int,
    once: Tensor | None = None,
) -> Tensor:
    """The best caption of each clip, as (clips, max_words + 1) ids padded with PAD.

    Each step keeps the `width` likeliest extensions, and retires those that end. A clip stops when
    `width` have ended; the winner has the highest log-probability per token, EOS counted. No
    caption repeats a word that is marked in `once`, a mask over the vocabulary.
    """
    count, device = len(features[0]), features[0].device
    best = torch.full((count, max_words + 1), PAD, device=device)
    best_score = torch.full((count,), -torch.inf, device=device)
    ended = torch.zeros(count, dtype=torch.long, device=device)
    banned = torch.tensor(BANNED, device=device)
    once = None if once is None else once.to(device)

    state = model.start(features)
    clips = torch.arange(count, device=device)  # those still being searched
    prefixes = torch.full((count, 1, 1), BOS, device=device)  # (clips, width, length)
    scores = torch.zeros(count, 1, device=device)
    for length in range(1, max_words + 2):
        logits, state = model.step(prefixes[..., -1], state)
        log_probs = logits.float().log_softmax(-1)
        log_probs.index_fill_(-1, banned, -torch.inf)
        if length == 1:  # a caption is never empty
            log_probs[..., EOS] = -torch.inf
        if once is not None:
            log_probs.scatter_add_(-1, prefixes, torch.where(once[prefixes], -torch.inf, 0.0))
        # A prefix can contribute `width` extensions at most, so the vocabulary is ranked only once.
        top, words = top_k(log_probs, min(width, log_probs.shape[-1]))
        totals = (scores[..., None] + top).flatten(1)
        scores, picks = totals.topk(min(width, totals.shape[1]))
        parents, tokens = picks // top.shape[-1], words.flatten(1).gather(1, picks)
        rows = torch.arange(len(clips), device=device)
        prefixes = torch.cat([prefixes[rows[:, None], parents], tokens[..., None]], -1)

        ends = (tokens == EOS) & scores.isfinite()
        ended[clips] += ends.sum(1)
        if length > max_words:  # out of room: unfinished captions count only if there is no other
            ends |= (ended[clips] == 0)[:, None]
        score, which = (scores / length).masked_fill(~ends, -torch.inf).max(1)
        better = score > best_score[clips]
        best_score[clips] = score.where(better, best_score[clips])
        best[clips, :length] = prefixes[rows, which, 1:].where(
            better[:, None], best[clips, :length]
        )

        scores = scores.masked_fill(ends, -torch.inf)
        live = (ended[clips] < width).nonzero()[:, 0]
        if not len(live):
            break
        clips, prefixes, scores = clips[live], prefixes[live], scores[live]
        state = model.select(state, live, parents[live])
    return best
