import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_json

from vidlex.core.errors import VidlexError
from vidlex.data import documents
from vidlex.data.records import read_records
from vidlex.data.values import seconds

CLEAN = [("007", "a café, at night"), ("b 2", "None")]


def read(tmp_path, content, name="captions.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(record.video, record.caption) for record in read_records(tmp_path / name)]


@pytest.mark.parametrize(
    "content",
    [
        'video,caption\n007,"a café, at night"\nb 2,None\n',
        "\ufeffVideo;CAPTION\r\n007;a café, at night\r\n;\r\n\r\nb 2;None\r\n",
        'video,caption\r007,"a café, at night"\rb 2,None\r',
        "sep=;\nMy captions;;\n\nDescription;Notes;Video ID;\na café, at night;x;007;\nNone;;b 2\n",
        '"file name", "caption"\n"007", "a café, at night"\n"b 2", "None"',
        'video\tcaption\n007\t"a café, at night"\nvideo\tcaption\nb 2\tNone\n',
        '"007"\t"a café, at night"\n"b 2"\t"None"\n',
        "# predictions\n007\ta café, at night\r\n\nb 2\tNone\t\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == CLEAN


@pytest.mark.parametrize(
    "document",
    [
        [{"image_id": v, "caption": c} for v, c in CLEAN],
        {"annotations": [{"image_id": v, "id": 9, "caption": c} for v, c in CLEAN], "images": []},
        {"videos": [], "sentences": [{"video_id": v, "caption": c} for v, c in CLEAN]},
        dict(CLEAN),
        {v: [c] for v, c in CLEAN},
        {v: [{"caption": c}] for v, c in CLEAN},
        [{"Video": v, "Captions": [c]} for v, c in CLEAN],
    ],
)
def test_json_layouts(tmp_path, document):
    path = write_json(tmp_path / "a.json", document)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "inner.json")
    for name in ("a.json", "a.zip"):
        assert [record[:2] for record in read_records(tmp_path / name)] == CLEAN


@pytest.mark.parametrize("header", ["", "video\tcaption\n"])
def test_quotes_and_line_separators_in_tsv_stay_in_their_caption(tmp_path, header):
    rows = read(tmp_path, header + 'a\t"hi there\nb\tone\u2028two\rthree\nc\tsize 5"\n')
    assert rows == [("a", '"hi there'), ("b", "one\u2028two\rthree"), ("c", 'size 5"')]


@given(
    st.lists(st.text('ab ,;"\n\u2028é=', min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_saves_comes_back(tmp_path_factory, captions, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("video", "caption"), *enumerate(captions)])
    rows = read(tmp_path_factory.mktemp("csv"), buffer.getvalue())
    assert rows == [(str(n), caption.strip()) for n, caption in enumerate(captions)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "video,caption\na,one, two\n", "line 2: 3 cells under 2"),
        ("a.csv", 'video,caption\na,"one\nb,two\n', "line 2.*quote"),
        ("a.csv", "video,caption\n,one\n", "line 2: the video id is missing"),
        ("a.csv", "video,caption,Caption\na,b,c\n", "2 columns give the caption"),
        ("a.csv", "foo,bar\n1,2\n", "no header row"),
        ("a.csv", "video,caption\n", "no captions"),
        ("a.csv", "video,caption\na,café\n".encode("cp1252"), "line 2: not UTF-8"),
        ("a.csv", "video,caption\na," + "x" * 10_001, "line 2.*limit"),
        ("a.txt", "a\tone\nb two\n", "line 2: expected an id, a tab"),
        ("a.json", "", "is empty"),
        ("a.json", '{"a": "x", "a": "y"}', "repeated key a"),
        ("a.json", '[{"image_id": 1}]', "item 1: 'caption' is missing"),
        ("a.json", '[{"image_id": 1, "caption": 5}]', "item 1: a caption must be text"),
        ("a.json", "[{", "not valid JSON"),
        ("a.zip", "no zip", "not a zip"),
    ],
)
def test_bad_files_are_named_with_the_item(tmp_path, name, content, message):
    with pytest.raises(VidlexError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 10)
    with pytest.raises(VidlexError, match="the limit is 10"):
        read(tmp_path, "video,caption\na,b\n")


def test_times():
    assert [seconds(t) for t in (72.5, "72,5", "1:12.5", "0:01:12,5")] == [72.5] * 4
    for text in ("1,234", "soon", "nan", "1:2:3:4"):
        with pytest.raises(ValueError, match=text):
            seconds(text)
