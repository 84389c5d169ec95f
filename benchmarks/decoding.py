"""Beam search, paragraph writing and retrieval scoring, at the released sizes."""

import contextlib
import io
from collections.abc import Iterator
from functools import cache

import numpy as np
import plain_hgr
import torch
from inputs import figure, made_up_clips, vocabulary
from released import RSFD_ROWS, hgr_objective, vltint_objective
from training import now

from vidlex.core.device import best_device
from vidlex.models import rsfd
from vidlex.models.hgr.gallery import Gallery
from vidlex.models.hgr.model import Queries
from vidlex.models.vltint.writing import write
from vidlex.text.vocabulary import BOS, EOS, PAD
from vidlex.training.captioning import CLIPS_PER_SEARCH, Likelihood, generate
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import fit
from vidlex.training.retrieval import frame_blocks

CLIPS, TOPICS, BEAM = 1000, 24, 5


@cache
def trained_captioner() -> tuple[rsfd.Model, ClipFeatures]:
    """Each clip shows a topic, which has four sentences of 5 to 12 words."""
    torch.manual_seed(0)
    rng, device = np.random.default_rng(0), best_device()
    clips = made_up_clips(CLIPS, 1)
    texts = [clip.captions[0] for clip in clips if 5 <= len(clip.captions[0].split()) <= 12]
    topics = np.arange(CLIPS) % TOPICS
    clips = [
        c._replace(captions=texts[4 * n : 4 * n + 4]) for c, n in zip(clips, topics, strict=True)
    ]
    streams = [
        rng.standard_normal((TOPICS, 1, width), np.float32)[topics]
        + rng.standard_normal((CLIPS, rows, width), np.float32)
        for rows, width in RSFD_ROWS
    ]
    features = ClipFeatures.of([list(stream.astype(np.float16)) for stream in streams], device)
    config = rsfd.Config(window=1, dropout=0.1, rule="count")
    model = rsfd.Model(config, [width for _, width in RSFD_ROWS], vocabulary()).to(device)
    training = TrainingConfig(1, learning_rate=0.001, warmup_steps=10)
    objective = Likelihood(model, training, (clips, features), (clips[:2], features))
    objective.validate = lambda: 0.0
    with contextlib.redirect_stdout(io.StringIO()):
        fit(model, objective, training, 0)
    return model, features


def beam_rate() -> tuple[float, list[str]]:
    model, features = trained_captioner()
    start = now()
    captions = generate(model, features, BEAM)
    return CLIPS / (now() - start), captions


@torch.inference_mode()
def _generate_rate(lengths: list[int]) -> float:
    """A BART decoder of the same sizes. A batch runs only until our longest caption in it ends."""
    import transformers as tf

    ours, features = trained_captioner()
    width, heads, layers = ours.config.width, ours.config.heads, ours.config.layers
    sizes = {
        "decoder_layers": layers,
        "decoder_attention_heads": heads,
        "decoder_ffn_dim": 4 * width,
    }
    ids = {"pad_token_id": PAD, "bos_token_id": BOS, "eos_token_id": EOS}
    config = tf.BartConfig(vocab_size=len(vocabulary()), d_model=width, encoder_layers=0, **sizes)
    model = tf.BartForConditionalGeneration(config).to(ours.device).eval()
    start = now()
    for first in range(0, CLIPS, CLIPS_PER_SEARCH):
        clips = np.arange(first, min(first + CLIPS_PER_SEARCH, CLIPS))
        rows = zip(ours.encoders, features(clips, ours.readings), strict=True)
        memory = torch.cat([encode(stream) for encode, stream in rows], 1)
        model.generate(
            encoder_outputs=tf.modeling_outputs.BaseModelOutput(memory),
            decoder_start_token_id=BOS,
            max_new_tokens=1 + max(lengths[clip] for clip in clips),
            num_beams=BEAM,
            early_stopping=True,
            use_cache=True,
            **ids,
        )
    return CLIPS / (now() - start)


def beam_speed() -> Iterator[dict]:
    ours, captions = beam_rate()
    lengths = [len(caption.split()) for caption in captions]
    assert np.mean(lengths) > 5, "the captioner has not learned sentences of the usual length"
    name = "transformers' generate with its cache: a BART decoder of the same sizes and lengths"
    yield figure("beam", ours, _generate_rate(lengths), name, "clips/s")


def paragraph_rate() -> float:
    """Sentences a second. The model is untrained and may not stop, so each has the full length."""
    objective = vltint_objective(best_device())
    objective.model.head[-1].bias.data[EOS] = -100
    videos = [story.events for story in objective.val[:16]]
    start = now()
    write(objective.model, videos)
    return sum(map(len, videos)) / (now() - start)


@torch.inference_mode()
def matching_speed() -> Iterator[dict]:
    """Encoding both sides is part of the time."""
    objective = hgr_objective(best_device())
    model, features, captions = (
        objective.model.eval(),
        objective.features,
        objective.queries.captions,
    )
    start = now()
    gallery = Gallery(model, frame_blocks(features, model.readings, range(CLIPS)))
    gallery.scores(Queries(captions[:CLIPS], None))
    middle = now()
    rows, real = features(np.arange(256), model.readings)
    plain_hgr.scores(model, captions[:256], rows, real.to(rows.device))
    rates = np.square([CLIPS, 256]) / np.diff([start, middle, now()])
    yield figure("match", *rates, "the same model, padded, in blocks of 256 by 256", "pairs/s")
