"""Captions and paragraphs in the forms that the field's scorers read."""

from collections.abc import Sequence
from typing import Any

from vidlex.core.corpus import Clip


def coco_results(clips: Sequence[Clip], captions: Sequence[str]) -> list[dict[str, str]]:
    return [{"image_id": c.id, "caption": text} for c, text in zip(clips, captions, strict=True)]


def activitynet_results(
    videos: Sequence[Sequence[Clip]], paragraphs: Sequence[Sequence[str]]
) -> dict[str, Any]:
    results = {
        clips[0].video.id: [
            {"sentence": sentence, "timestamp": list(clip.span or (0, clip.video.duration or 0))}
            for clip, sentence in zip(clips, sentences, strict=True)
        ]
        for clips, sentences in zip(videos, paragraphs, strict=True)
    }
    outside = {"used": True, "details": "frozen pretrained features"}
    return {"version": "VERSION 1.0", "results": results, "external_data": outside}


def captions_of(results: Sequence[dict[str, str]], clips: Sequence[Clip]) -> list[str]:
    """The inverse of `coco_results`."""
    by_id = {item["image_id"]: item["caption"] for item in results}
    return [by_id[clip.id] for clip in clips]


def paragraphs_of(results: dict[str, Any], videos: Sequence[Sequence[Clip]]) -> list[list[str]]:
    """The inverse of `activitynet_results`."""
    by_id = results["results"]
    return [[event["sentence"] for event in by_id[clips[0].video.id]] for clips in videos]
