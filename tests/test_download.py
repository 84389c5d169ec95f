import io
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from small_project import shell
from support import write_video

import vidlex
from vidlex.data.download import download


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (served := tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield served, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_msvd_is_fetched_whole_and_a_retry_keeps_finished_files(tmp_path, site):
    served, url = site
    with tarfile.open(served / "YouTubeClips.tar", "w") as tar:
        tar.add(write_video(tmp_path / "a.avi", codec="mpeg4"), "YouTubeClips/abc_1_5.avi")
    urls, folder = (
        [f"{url}/YouTubeClips.tar", f"{url}/AllVideoDescriptions.txt"],
        tmp_path / "d/msvd",
    )
    with pytest.raises(vidlex.VidlexError, match=r"Could not download .*AllVideoDescriptions"):
        download(urls, folder)
    assert not folder.exists()

    (served / "YouTubeClips.tar").unlink()
    (served / "AllVideoDescriptions.txt").write_text("# about\n\nabc_1_5 a grey screen\n")
    download(urls, folder)
    report = vidlex.check(folder)
    assert (report["layout"], report["problems"]) == ("msvd", [])
    assert sum(counts["videos"] for counts in report["counts"].values()) == 1
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["data", ".data.download/unpacked"])
def test_a_folder_that_it_did_not_make_is_kept(tmp_path, site, name):
    served, url = site
    (served / "a.txt").write_text("theirs")
    (tmp_path / name).mkdir(parents=True)
    (tmp_path / name / "a.txt").write_text("mine")
    with pytest.raises(vidlex.VidlexError, match="Move"):
        download([f"{url}/a.txt"], tmp_path / "data")
    assert (tmp_path / name / "a.txt").read_text() == "mine"


@pytest.mark.parametrize("link", [False, True])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, site, link):
    served, url = site
    member = tarfile.TarInfo("link" if link else "../../escaped")
    if link:
        member.type, member.linkname = tarfile.SYMTYPE, "../../served"
    with tarfile.open(served / "a.tar", "w") as tar:
        tar.addfile(member, io.BytesIO())
    with pytest.raises(vidlex.VidlexError, match="Could not unpack"):
        download([f"{url}/a.tar"], tmp_path / "data")
    assert not (tmp_path / "escaped").exists()
    assert not (tmp_path / "data").exists()


def test_a_hub_proxy_may_ask_for_a_timeout_of_years(site, tmp_path):
    hub = {"HF_ENDPOINT": site[1], "HF_HUB_ETAG_TIMEOUT": "1500000000", "HF_HOME": str(tmp_path)}
    script = "from vidlex.core.revisions import revision_of; revision_of('nobody/nothing')"
    said = shell(tmp_path, "python", "-c", script, check=False, NO_PROXY="127.0.0.1", **hub)
    assert "Cannot load the model nobody/nothing" in said
    assert "timeout is too large" not in said
