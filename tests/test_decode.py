import subprocess

import av
import numpy as np
import pytest
from support import noise, numbers, write_video

from vidlex.video.decode import UnreadableVideo, VideoFile
from vidlex.video.files import scan

EIGHT_OF_40 = [2, 7, 12, 17, 22, 27, 32, 37]


def ffmpeg(*arguments, stdin=b""):
    command = ["ffmpeg", "-v", "error", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def sample(path, count=8, span=None):
    with VideoFile(path) as file:
        return file.sample(count, span)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("a.mov", {}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mpeg4"}),
        ("reordered.avi", {"options": {"bf": "3", "b_strategy": "0"}}),
        ("reordered mpeg4.avi", {"codec": "mpeg4", "options": {"bf": "2"}}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("a.gif", {"codec": "gif", "pix_fmt": "gray"}),
        ("odd.mp4", {"size": (33, 17), "pix_fmt": "yuv444p"}),
        ("grey.mkv", {"codec": "ffv1", "pix_fmt": "gray"}),
        ("ten bit.mp4", {"pix_fmt": "yuv420p10le"}),
        ("late.mkv", {"times": range(70, 110)}),
        ("late.mp4", {"times": range(70, 110)}),
        ("live.mkv", {"container": {"live": "1"}}),
        ("fragments.mp4", {"container": {"movflags": "frag_keyframe+empty_moov"}}),
        ("é: 100%d.mp4", {}),
    ],
)
def test_every_format_gives_the_same_frames(tmp_path, name, settings):
    frames = sample(write_video(tmp_path / name, 40, **settings))
    assert numbers(frames) == EIGHT_OF_40
    assert frames.pixels.shape == (8, *settings.get("size", (64, 48))[::-1], 3)
    assert frames.times == pytest.approx((np.array(EIGHT_OF_40) + 0.5) / 10)


def test_variable_frame_rate_is_sampled_by_time(tmp_path):
    times = [*range(20), *range(20, 81, 10)]  # 20 frames in two seconds, then one a second
    assert numbers(sample(write_video(tmp_path / "a.mkv", 27, times=times), 4)) == [10, 21, 23, 25]


@pytest.mark.parametrize("claimed", [0, 5, 4000])
def test_the_frame_count_in_the_header_is_ignored(tmp_path, claimed):
    path = write_video(tmp_path / "a.avi", 40, codec="mpeg4")
    content = bytearray(path.read_bytes())
    for place in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        assert int.from_bytes(content[place : place + 4], "little") == 40
        content[place : place + 4] = claimed.to_bytes(4, "little")
    path.write_bytes(content)
    assert numbers(sample(path)) == EIGHT_OF_40


@pytest.mark.parametrize(
    ("degrees", "corner"), [(0, (0, 0)), (90, (-1, 0)), (180, (-1, -1)), (-90, (0, -1))]
)
def test_rotation_is_applied_counter_clockwise(tmp_path, degrees, corner):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :16] = 255
    [frame] = sample(write_video(tmp_path / "a.mp4", [picture], rotation=degrees)).pixels
    assert frame.shape[:2] == ((64, 48) if degrees % 180 else (48, 64))
    assert frame[corner].min() > 200


@pytest.mark.parametrize("flip", ["", "-display_hflip", "-display_vflip"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_mirroring_gives_the_picture_that_ffmpeg_shows(tmp_path, degrees, flip):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :32] = 255
    plain, turned = write_video(tmp_path / "a.mp4", [picture]), tmp_path / "b.mp4"
    ffmpeg("-display_rotation", degrees, *flip.split(), "-i", plain, "-c", "copy", turned)
    shown = np.frombuffer(ffmpeg("-i", turned, "-f", "rawvideo", "-pix_fmt", "gray", "-"), np.uint8)
    [frame] = sample(turned).pixels
    assert np.array_equal(frame[..., 0].ravel() > 128, shown > 128)


# The signals of BT.709's red, green and white in BT.2020, with white at 203 cd/m².
@pytest.mark.parametrize(
    ("transfer", "signals"),
    [
        ("smpte2084", [(0.533, 0.327, 0.220), (0.468, 0.572, 0.347), (0.581, 0.581, 0.581)]),
        ("arib-std-b67", [(0.709, 0.267, 0.130), (0.525, 0.744, 0.272), (0.75, 0.75, 0.75)]),
    ],
)
def test_hdr_is_brought_into_ordinary_range(tmp_path, transfer, signals):
    picture = (np.array([signals]) * 65535).astype("<u2").repeat(32, 0).repeat(32, 1)
    tags = f"setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc"
    ffmpeg(
        *("-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", "96x32", "-i", "-"),
        *("-vf", f"scale=out_color_matrix=bt2020,format=yuv420p10le,{tags}", tmp_path / "a.mov"),
        stdin=picture.tobytes(),
    )
    [frame] = sample(tmp_path / "a.mov").pixels
    colours = [[255, 0, 0], [0, 255, 0], [255, 255, 255]]
    np.testing.assert_allclose(frame[16, 16::32].astype(int), colours, atol=30)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("phone.3gp", "-c:v h263 -s 176x144 -q:v 1"),
        ("camera.MTS", "-c:v libx264 -f mpegts"),
        ("old.mpg", "-q:v 1 -r 25"),
        ("windows.wmv", "-q:v 1"),
        ("flash.flv", "-q:v 1"),
        ("no suffix", "-f matroska"),
    ],
)
def test_less_common_containers_are_found_and_read(tmp_path, name, options):
    source = write_video(tmp_path / "source.mp4", 40)
    ffmpeg("-i", source, *options.split(), tmp_path / name)
    assert set(scan(tmp_path).videos) == {source, tmp_path / name}
    assert numbers(sample(tmp_path / name)) == pytest.approx(EIGHT_OF_40, abs=1)


def test_files_that_may_have_been_meant_as_videos_are_named(tmp_path):
    video = write_video(tmp_path / "a.mp4")
    write_video(tmp_path / ".hidden.mp4")
    (tmp_path / "list.m3u8").write_text("#EXTM3U\n")
    (tmp_path / "unknown.bin").write_bytes(bytes(range(256)) * 8)
    (tmp_path / "captions.csv").write_text("video,caption\n")
    (tmp_path / "README").write_text("some notes\n")
    (tmp_path / "circle").symlink_to(tmp_path)
    found = scan(tmp_path)
    assert found.videos == [video]
    assert [path.name for path in found.skipped] == [".hidden.mp4", "list.m3u8", "unknown.bin"]


@pytest.mark.parametrize("count", [1, 3, 8])
def test_a_short_video_gives_every_frame(tmp_path, count):
    assert numbers(sample(write_video(tmp_path / "a.mp4", count))) == list(range(count))


def test_spans(tmp_path):
    path = write_video(tmp_path / "a.mp4", 40)
    assert numbers(sample(path, 2, (1.0, 2.0))) == [12, 17]
    assert numbers(sample(path, 8, (1.01, 1.02))) == [10]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {"options": {"g": "25"}}),
        ("open.mkv", {"options": {"g": "25", "x264-params": "open-gop=1"}}),
        ("a.webm", {"codec": "libvpx", "options": {"g": "25"}}),
        ("a.avi", {"codec": "mpeg4", "options": {"g": "25"}}),
        ("a.gif", {"codec": "gif", "pix_fmt": "rgb8"}),
    ],
)
def test_seeking_equals_decoding_everything(tmp_path, name, settings):
    base = noise(1)[0]
    path = write_video(tmp_path / name, [np.roll(base, n, 1) for n in range(300)], **settings)
    with av.open(str(path)) as container:
        plain = np.stack([f.to_ndarray(format="rgb24") for f in container.decode(video=0)])
    groups = [[250, 299], [0, 49, 50, 124], [124, 199]]
    with VideoFile(path) as file:
        for place, frames in file.read(groups):
            assert np.array_equal(frames.pixels, plain[groups[place]])


def test_frames_are_released_once_used(tmp_path):
    path = write_video(tmp_path / "a.mp4", 200, size=(320, 240))
    with VideoFile(path) as file:
        reader = file.read([[n, n + 1] for n in range(199)])
        for _ in range(198):
            next(reader)
        assert len(reader.gi_frame.f_locals["held"]) <= 2


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("streamable.mp4", {"container": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx"}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.gif", {"codec": "gif", "pix_fmt": "rgb8"}),
    ],
)
def test_a_truncated_video_is_refused(tmp_path, name, settings):
    path = write_video(tmp_path / name, noise(30), **settings)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableVideo, match=f"{name}: the file is cut short"):
        sample(path)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {"container": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx"}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.ts", {}),
        ("a.flv", {}),
    ],
)
def test_a_download_whose_second_half_is_still_zeros_is_refused(tmp_path, name, settings):
    path = write_video(tmp_path / name, noise(30), **settings)
    assert len(sample(path).pixels) == 8
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(UnreadableVideo, match=f"{name}: .*it is damaged"):
        sample(path)


def test_files_that_are_no_videos_are_named(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("just some notes\n" * 100)
    write_video(tmp_path / "other.mp4")
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with av.open(str(tmp_path / "audio.mp4"), "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    reasons = {"empty": "empty", "text": "not a readable", "playlist": "not a readable"}
    for name, reason in (reasons | {"audio": "no video stream", "absent": "no such file"}).items():
        with pytest.raises(UnreadableVideo, match=f"{name}.mp4: .*{reason}"):
            sample(tmp_path / f"{name}.mp4")
