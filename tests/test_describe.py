import json

import numpy as np
import pytest
from support import animal_clips, cli, noise, save_run, vocabulary_of, write_json, write_video

import vidlex
from vidlex.commands.describe import webvtt
from vidlex.data.events import read_events
from vidlex.models import vltint
from vidlex.video.shots import shots


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    config = vltint.Config(["scene"], "regions", "scene", 16, 8, 1, 2, rows=4, elements=2)
    model = vltint.Model(config, [18, 128], vocabulary_of(animal_clips(20)[0], 3))
    return save_run(tmp_path_factory.mktemp("run"), "vltint", model, "scene", "regions")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Shots of 2, 3 and 1.5 seconds, and a flash in the second."""
    still = [np.full((48, 64, 3), grey, np.uint8) for grey in (20, 200, 90)]
    frames = [still[0]] * 20 + [still[1]] * 30 + [still[2]] * 15
    frames[23] = noise(1)[0]
    return write_video(tmp_path_factory.mktemp("video") / "Clip.mp4", frames)


def test_without_events_each_shot_gets_a_sentence(run, video, tmp_path):
    assert shots(video) == [(0, 2), (2, 5), (5, 6.5)]
    done = cli("describe", video, "--model", run, "--subtitles", tmp_path / "out.vtt", "--json")
    events = json.loads(done.stdout)
    assert [event["timestamp"] for event in events] == [[0, 2], [2, 5], [5, 6.5]]
    assert (tmp_path / "out.vtt").read_text().splitlines()[:4] == [
        "WEBVTT",
        "",
        "00:00:00.000 --> 00:00:02.000",
        events[0]["sentence"],
    ]
    assert vidlex.describe(video, model=run, events=tmp_path / "out.vtt") == events


@pytest.mark.parametrize(
    "spans",
    [
        [[1, 2]],
        [[4, 6], [0, 2], [1, 5], [1, 5]],
        [[1.01, 1.02], [3, 3], [6.5, 9]],
        [[n * 0.03, n * 0.03 + 0.5] for n in range(200)],
    ],
    ids=["single", "out of order and overlapping", "shorter than a row", "200"],
)
def test_every_event_gets_a_sentence(run, video, tmp_path, spans):
    events = vidlex.describe(video, model=run, events=write_json(tmp_path / "e.json", spans))
    assert [event["timestamp"] for event in events] == sorted(spans)
    assert all(event["sentence"] for event in events)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.json", '[{"timestamp": [0.5, 2], "sentence": "x"}, {"Start": "0:03", "End": 4}]'),
        ("e.json", '{"v_Clip": {"timestamps": [[0.5, 2], [3, 4]]}, "other": {"timestamps": []}}'),
        ("e.json", '{"results": {"Clip": [{"timestamp": [0.5, 2]}, {"timestamp": [3, 4]}]}}'),
        ("e.csv", "My events\r\nID;Start (s);End (s)\r\n1;0,5;2\r\n;;\r\n2;3;4\r\n"),
        ("e.csv", "video,start,end\nother.mp4,0,1\nclip.MP4,0.5,2\nclip.MP4,3,4\n"),
        ("e.csv", "\ufeff0.5,2\n\n3,4\n"),
        ("e.txt", "# times\n0,5 2\n3\t4\n"),
        ("e.csv", "video,from,to\nClip,0.5,2\nelsewhere/Clip.mp4,0,1\nClip.mp4,3,4\n"),
        ("e.csv", "id,start_ms,end_ms\nClip,500,2000\nother,0,1\nClip,3000,4000\n"),
        ("e.json", '{"Clip": [[0.5, 2]], "other": [[0, 1]], "Clip.mp4": [[3, 4]]}'),
        ("e.json", '{"events": [{"id": 1, "segment": [0.5, 2]}, {"id": 2, "segment": [3, 4]}]}'),
        ("e.json", '{"duration": 6.5, "timestamps": [[0.5, 2], [3, 4]]}'),
        ("e.vtt", "WEBVTT\n\n00:00.500-->00:02.000 line:0\n1 --> 2\n\n00:03.000 -->00:04.000\n"),
        ("e.srt", "1\n00:00:00,500 --> 00:00:02,000\nx\n\n2\n00:00:03,000 --> 00:00:04,000\ny\n"),
    ],
)
def test_every_form_gives_the_same_events(tmp_path, video, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    assert read_events(tmp_path / name, video, 6.5) == [(0.5, 2), (3, 4)]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([], "has no events"),
        ([[0, 1], [3, 2]], "event 2: the event runs from 3 to 2"),
        ([[7, 8]], "event 1: .* the video lasts 6.5 s"),
        ([[1]], "expected a start and an end"),
        ([[0, "soon"]], "the time 'soon'"),
        ({"a": [], "b": []}, "no events for Clip"),
        ([[0, 1]] * 5001, "the limit is 5,000"),
    ],
)
def test_bad_events_are_refused_by_name(run, video, tmp_path, spans, message):
    with pytest.raises(vidlex.VidlexError, match=rf"e\.json.*{message}"):
        vidlex.describe(video, model=run, events=write_json(tmp_path / "e.json", spans))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.csv", "video,start,end\nother,0,1\n", "only for other"),
        ("e.csv", "video,start,end\nelsewhere/Clip.mp4,0,1\n", "only for elsewhere/Clip"),
        ("e.csv", "id,start,end\nother,0,1\nthird,1,2\n", "only for other, third"),
        ("e.json", '{"video": "other.mp4", "events": [{"id": 1, "start": 0, "end": 1}]}', "other"),
        ("e.csv", "recording,start,end\nClip,0,1\nother,1,2\n", "'recording' could name"),
        ("e.csv", "id,source,start,end\n1,other.mp4,0,1\n", "'source' could name"),
        ("e.csv", "start_frame,end_frame\n0,10\n", "'start_frame' gives no"),
        ("e.vtt", "WEBVTT\n\n00:00.0 --> 00:01.0\nx\n\n00:01.0 -> 00:02.0\ny\n", "line 6"),
    ],
)
def test_events_are_never_another_videos_or_lost(tmp_path, video, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(vidlex.VidlexError, match=f"{name}.*{message}"):
        read_events(tmp_path / name, video, 6.5)


def test_subtitles_that_exist_are_kept_unless_the_user_says_otherwise(run, video, tmp_path):
    (subtitles := tmp_path / "mine.vtt").write_text("my own work")
    with pytest.raises(vidlex.VidlexError, match=r"mine\.vtt exists.*--overwrite"):
        vidlex.describe(video, model=run, subtitles=subtitles)
    assert subtitles.read_text() == "my own work"
    vidlex.describe(video, model=run, subtitles=subtitles, overwrite=True)
    assert subtitles.read_text().startswith("WEBVTT")


def test_subtitles_keep_text_as_text_and_overwrite_no_input(run, video):
    cue = webvtt([{"timestamp": [3661.5, 3661.5], "sentence": "<b> --> &"}])
    assert cue == "WEBVTT\n\n01:01:01.500 --> 01:01:01.501\n&lt;b&gt; --&gt; &amp;\n"
    with pytest.raises(vidlex.VidlexError, match=r"must end in \.vtt"):
        vidlex.describe(video, model=run, subtitles=video)


def test_a_run_for_another_task_is_named_as_such(run, video):
    with pytest.raises(vidlex.VidlexError, match="which `vidlex describe` uses"):
        vidlex.caption(video, model=run)
