"""What a user wrote is used, or named: captions, times, splits and ids under any heading."""

import json
import unicodedata

import pytest

from vidlex.core.errors import VidlexError
from vidlex.data.names import Videos
from vidlex.data.records import read_sheet, records_of


def read(tmp_path, content, wanted="reference", **options):
    is_table = isinstance(content, str)
    path = tmp_path / ("file.csv" if is_table else "file.json")
    path.write_text(content if is_table else json.dumps(content), encoding="utf-8")
    return records_of(read_sheet(path, wanted), wanted, for_training=True, **options)


def captions(*arguments, **options):
    return [record.caption for record in read(*arguments, **options)]


ONE, TWO = "a boat leaves the port", "it's a ship, at sea"


@pytest.mark.parametrize(
    "content",
    [
        f'video,caption,caption2,caption_3\na,{ONE},"{TWO}",',
        f'video,Ref 1,Ref 2,prediction\na,{ONE},"{TWO}",some other words',
        f"video;captions\na;{[ONE, TWO]}",
        f"video\tcaption\na\t{json.dumps([ONE, TWO])}",
        f"video;references\na;[{ONE!r} {TWO!r}]",
        f"video;captions\na;{ONE} | {TWO}",
        f"# a comment\n#a\t{ONE}\n# another\twith a tab\n#a\t{TWO}",
        [{"videoID": "a", "enCap": [ONE, TWO], "chCap": ["一条船离开港口", "船在海上"]}],
        {"video": ["a", "a"], "caption": [ONE, TWO]},
        {"video": {"0": "a", "1": "a"}, "caption": {"0": ONE, "1": TWO}},
        {"test": [ONE], "data": [TWO]},
        {"a": [{"image_id": "a", "caption": ONE}, {"image_id": "a", "caption": TWO}]},
        {"images": [{"filename": "a", "sentences": [{"raw": ONE}, {"raw": TWO}]}]},
        [{"id": "a", "references": [{"text": ONE}, {"text": TWO}], "predictions": [{"text": "x"}]}],
    ],
)
def test_every_reference_is_read(tmp_path, content):
    assert captions(tmp_path, content) == [ONE, TWO]


@pytest.mark.parametrize(
    "content",
    [
        "video,caption,prediction\na,the true one,the said one",
        "video,Model output,ground_truth\na,the said one,the true one",
        "video,generated_caption,caption\na,the said one,the true one",
        [{"image_id": "a", "sentence": "the said one", "gt_sentence": "the true one"}],
        {
            "annotations": [{"image_id": "a", "caption": "the true one"}],
            "predictions": [{"image_id": "a", "caption": "the said one"}],
        },
    ],
)
def test_a_file_with_both_gives_each_in_its_role(tmp_path, content):
    assert captions(tmp_path, content, "prediction") == ["the said one"]
    assert captions(tmp_path, content, "reference") == ["the true one"]


def test_harmless_columns_change_nothing(tmp_path):
    extra = {
        "id": (1, 2, 3),
        "sen_id": (7, 8, 9),
        "category": ("train", "car", "bus"),
        "set": ("kitchen",) * 3,
        "url": ("https://example.org/a",) * 3,
        "reference": ("https://example.org/paper",) * 3,
        "duration": (4.5, 4.5, 9),
        "timestamp": (1700000001, 1700000002, 1700000003),
        "from": ("Oslo",) * 3,
        "to": ("Bergen",) * 3,
        "caption_id": ("c1", "c2", "c3"),
        "caption_source": ("written by a friend of mine",) * 3,
        "notes": ("the light is poor in this one",) * 3,
        "target": (0, 1, 1),
    }
    rows = zip("aab", [ONE] * 3, *extra.values(), strict=True)
    items = [dict(zip(["image_id", "caption", *extra], row, strict=True)) for row in rows]
    table = "\n".join(",".join(map(str, row)) for row in [items[0], *(i.values() for i in items)])
    for content in (items, table):
        found = [(r.video, r.caption, r.span, r.split) for r in read(tmp_path, content)]
        assert found == [(video, ONE, None, None) for video in "aab"]


def test_a_caption_in_brackets_is_text_and_every_caption_is_composed(tmp_path):
    decomposed = unicodedata.normalize("NFD", "un café")
    table = f"video,caption\na,[music] a man [laughs]\nb,{decomposed}"
    assert captions(tmp_path, table) == ["[music] a man [laughs]", "un café"]


def test_vatex_in_chinese(tmp_path):
    vatex = [{"videoID": "a", "enCap": [ONE], "chCap": ["一条船离开港口"]}]
    assert captions(tmp_path, vatex, language="Chinese") == ["一条船离开港口"]


@pytest.mark.parametrize(
    "content",
    [
        "video,caption,start_ms,end_ms\na,x,500,2000\na,y,2000,4000",
        "video,caption,t_start,t_end\na,x,0.5,2\na,y,2,4",
        "video,caption,From,To\na,x,0:00.5,0:02\na,y,0:02,0:04",
        "video,caption,startTime,stopTime,start_frame,end_frame\na,x,0.5,2,5,20\na,y,2,4,20,40",
        'video,caption,segment\na,x,0.5-2\na,y,"[2, 4]"',
        [{"video": "a", "caption": "x", "timestamp": t} for t in ([0.5, 2], [2, 4])],
        {"a": {"timestamps": [[0.5, 2], [2, 4]], "sentences": ["x", "y"]}},
        {"a": [{"text": "x", "time": {"start": s, "end": e}} for s, e in ([0.5, 2], [2, 4])]},
    ],
)
def test_times_under_any_heading(tmp_path, content):
    assert [record.span for record in read(tmp_path, content)] == [(0.5, 2), (2, 4)]


@pytest.mark.parametrize(
    "content",
    [
        "video,caption,data_split\na,x,train\nb,y,test",
        "video,caption,phase,set\na,x,Training,kitchen\nb,y,TEST,garden",
        "video,caption,purpose\na,x,train\nb,y,test",
        {"train": {"a": "x"}, "test": {"b": "y"}},
        {v: {"caption": "x", "meta": {"use": use}} for v, use in [("a", "train"), ("b", "test")]},
        {
            "videos": [{"id": "a", "split": "train"}, {"id": "b", "split": "test"}],
            "annotations": [{"video_id": v, "id": 1, "caption": "x"} for v in "ab"],
        },
        {
            "splits": {"train": ["a"], "test": ["b"]},
            "captions": [{"video": v, "text": "x"} for v in "ab"],
        },
    ],
)
def test_splits_under_any_heading(tmp_path, content):
    found = [(record.video, record.split) for record in read(tmp_path, content)]
    assert found == [("a", "train"), ("b", "test")]


@pytest.mark.parametrize(
    ("content", "wanted", "message"),
    [
        (f"video,caption,description\na,{ONE},{ONE}", "reference", "'caption' and 'description'"),
        (f"video,caption_en,caption_fr\na,{ONE},un bateau", "reference", "_en' and 'caption_fr'"),
        (f"video,caption,blip\na,{ONE},{ONE}", "prediction", "'caption' and 'blip'"),
        (f"video,pred1,pred2\na,{ONE},{ONE}", "prediction", "'pred1' and 'pred2'"),
        ("video,caption,start_frame,end_frame\na,x,0,9", "reference", "'start_frame' gives no"),
        ("video,caption,first_frame,last_frame\na,x,0,9", "reference", "'first_frame' gives no"),
        ("video,caption,group\na,x,train\nb,y,train\nc,z,new", "reference", "under 'group'"),
        ("video,caption,start,duration\na,x,0,9", "reference", "'start' gives no"),
        ("video,caption,timestamp\na,x,1.5\na,y,3", "reference", "'timestamp' gives no"),
        ("video,caption,in,out\na,x,0,2\na,y,2,4", "reference", "'in' and 'out' could be"),
        ("video,caption,start,end,end_ms\na,x,0,2,5000", "reference", "'end' and 'end_ms' give"),
        ("video,caption,split,phase\na,x,train,test", "reference", "'split' and 'phase' give"),
        ("video,caption,is_test\na,x,0\nb,y,1", "reference", "'is_test' could hold splits"),
        ("video,caption,fold\na,x,0\nb,y,1", "reference", "'fold' could hold splits"),
        ("video,file,caption\na,a1,x\na,a2,y", "reference", "'video' and 'file' could each"),
        (
            {name: [{"video": "a", "caption": ONE}] for name in ("captions", "extra_captions")},
            "reference",
            "'captions' and 'extra_captions'",
        ),
    ],
)
def test_nothing_is_guessed_or_dropped(tmp_path, content, wanted, message):
    with pytest.raises(VidlexError, match=f"file.*{message}"):
        read(tmp_path, content, wanted)


def test_of_two_ids_the_one_that_names_known_videos_is_used(tmp_path):
    table = "video_id,file_name,caption\n1,cat.mp4,x\n2,dog.mp4,y"
    records = read(tmp_path, table, known=Videos(["clips/cat.mp4", "clips/dog.mp4"]))
    assert [record.video for record in records] == ["cat.mp4", "dog.mp4"]


@pytest.mark.parametrize(
    ("known", "names", "same"),
    [
        ("007", ["007.mp4", "clips\\007.mp4", "7", "video7"], ["007.mp4", "clips\\007.mp4"]),
        ("cats/1.mp4", ["Cats/1.MP4", "dogs/1.mp4", "cats/1.avi"], ["Cats/1.MP4"]),
        ("1.mp4", ["1.mp4", "dogs/1.mp4"], ["1.mp4"]),
        ("aB", ["aB", "Ab"], ["aB"]),
        ("abc", ["v_abc"], ["v_abc"]),
    ],
)
def test_the_rule_for_names(known, names, same):
    assert list(Videos([known]).match(names, "file")) == same


def test_namesakes_in_two_folders_are_never_merged():
    with pytest.raises(VidlexError, match=r"cats/1\.mp4, dogs/1\.mp4 are different videos"):
        Videos(["1"]).match(["cats/1.mp4", "dogs/1.mp4"], "file")


@pytest.mark.parametrize(
    "content",
    [
        'a\tshe says "stop"\nb\t"go" is the answer\n',
        'a\t"she says ""stop"""\t\r\n\t\t\r\nb\t"""go"" is the answer"\t\r\n',
    ],
    ids=["from a script", "from a spreadsheet"],
)
def test_quotes_in_lines_without_a_header(tmp_path, content):
    assert captions(tmp_path, content) == ['she says "stop"', '"go" is the answer']
