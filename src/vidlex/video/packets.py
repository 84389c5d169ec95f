"""Reading a video's packets, which shows damage that its container does not."""

from collections.abc import Iterator

import av

from vidlex.video.container import CUT_SHORT, ZEROS

# Only in these can a frame be all zeros.
UNCOMPRESSED = {"rawvideo", "bitpacked", "avrp", "r10k", "r210", "v210", "y41p", "yuv4"}
# These formats declare no length, so only an unfinished last frame shows a cut.
OPEN_ENDED = {"h264", "hevc", "m4v", "mpeg", "mpegts", "mpegvideo", "nut"}
MOST_PACKETS_HELD = 1000


class Damaged(Exception):
    """The message is the reason."""


def frame_packets(
    container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[av.Packet]:
    """The packets that hold a frame to show. Raises `Damaged` if the file is not whole."""
    is_compressed = stream.cctx.name not in UNCOMPRESSED
    is_open_ended = container.format.name in OPEN_ENDED
    since_keyframe: list[av.Packet] = []
    last = None
    for packet in container.demux(stream):
        if not packet.size:
            continue
        if is_compressed and _is_zeros(packet):
            raise Damaged(ZEROS)
        if is_open_ended and packet.is_keyframe:
            since_keyframe = [packet]
        elif 0 < len(since_keyframe) < MOST_PACKETS_HELD:
            since_keyframe.append(packet)
        last = packet
        if not packet.is_discard:
            yield packet
    if last is None:
        return
    if last.is_corrupt:  # FFmpeg found fewer bytes than the packet's header promised
        raise Damaged(CUT_SHORT)
    if since_keyframe and since_keyframe[-1] is last and _ends_unfinished(stream, since_keyframe):
        raise Damaged(CUT_SHORT)
    left_over = (container.size or 0) - (last.pos or 0) - last.size
    if container.format.name == "yuv4mpegpipe" and left_over > len("FRAME\n"):
        raise Damaged(CUT_SHORT)  # FFmpeg drops part of a frame without a word


def _is_zeros(packet: av.Packet) -> bool:
    content = memoryview(packet)
    return content[:16] == bytes(16) and not bytes(content).strip(b"\0")


def _ends_unfinished(stream: av.VideoStream, packets: list[av.Packet]) -> bool:
    """Whether the decoder has to patch up the last of these packets, which start at a keyframe."""
    decoder = av.CodecContext.create(stream.cctx.codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.extradata, decoder.thread_count = stream.cctx.extradata, 1
    decoder.width, decoder.height = stream.cctx.width, stream.cctx.height
    patched: dict[int | None, bool] = {}
    for number, packet in enumerate(packets):
        packet.pts = number  # to know its frame again
        try:
            patched |= {frame.pts: frame.is_corrupt for frame in decoder.decode(packet)}
        except av.FFmpegError:
            patched[number] = True
    patched |= {frame.pts: frame.is_corrupt for frame in decoder.decode(None)}
    # If the keyframe fails too, it may only lack settings that came earlier in the stream.
    starts_well = len(packets) == 1 or patched.get(0) is False
    return starts_well and patched.get(len(packets) - 1, False)
