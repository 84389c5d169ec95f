"""Opening any container that FFmpeg reads, except those that are not one video in one file."""

from functools import cache
from pathlib import Path

import av

NO_VIDEO_STREAM = "the file has no video stream that can be decoded"

# FFmpeg recognises these by their content, whatever the suffix.
_NAMING_OTHER_FILES = "avisynth concat dash hls imf mlv sdp vapoursynth vobsub webm_dash_manifest"
_TEXT_SHOWN_AS_VIDEO = "adf bin idf tty xbin"
_PICTURES = "alias_pix brender_pix fits ico image2 image2pipe jpegxl_anim webp_anim"


def open_container(path: Path) -> av.container.InputContainer:
    options = {"format_whitelist": _allowed_formats(), "protocol_whitelist": "file"}
    is_jpeg_stream = path.suffix.lower() in (".mjpeg", ".mjpg")  # by content, it is one picture
    demuxer = "mjpeg" if is_jpeg_stream else None
    return av.open(str(path.absolute()), "r", demuxer, container_options=options)


def video_stream(container: av.container.InputContainer) -> av.VideoStream | None:
    """The first that is not cover art, if FFmpeg can decode it."""
    cover_art = av.stream.Disposition.attached_pic
    streams = [s for s in container.streams.video if not s.disposition & cover_art]
    return streams[0] if streams and streams[0].cctx is not None else None


@cache
def _allowed_formats() -> str:
    refused = f"{_NAMING_OTHER_FILES} {_TEXT_SHOWN_AS_VIDEO} {_PICTURES}".split()
    allowed = []
    for name in sorted(av.formats_available):
        # png_pipe and its like read pictures. "matroska,webm" is also listed as its parts.
        if name in refused or name.endswith("_pipe") or "," in name:
            continue
        try:
            demuxer = av.ContainerFormat(name, "r")
        except ValueError:  # FFmpeg only writes it
            continue
        if not demuxer.no_file:  # a device, or an address
            allowed.append(name)
    return ",".join(allowed)
