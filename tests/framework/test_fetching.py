"""Downloads, from a server on loopback. No test contacts a real host."""

import hashlib
import threading
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

import pytest

from helpers import cli
from stylecontent import Download, InputError, data_folder, fetching
from stylecontent.fetching import fetch
from stylecontent.registry import installed

FILES = {"a+0.txt": b"first", "deep/b #1.txt": b"second"}
PATHS = ("/toy/a+0.txt", "/toy/deep/b #1.txt")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote_plus(self.path)  # As some hosts do, so a bare + is a space.
        self.server.requests[path] += 1
        body = self.server.files.get(path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        cut = self.server.requests[path] <= self.server.cuts
        self.wfile.write((body or b"")[: 2 if cut else None])

    def log_message(self, *words):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = dict(zip(PATHS, FILES.values(), strict=True))
        server.requests, server.cuts = Counter(), 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("STYLECONTENT_MIRROR", server.url)
        monkeypatch.setenv("STYLECONTENT_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def toy(tmp_path, server):
    lines = [f"{name} {hashlib.sha256(body).hexdigest()}\n" for name, body in FILES.items()]
    (tmp_path / "toy.txt").write_text("".join(lines))
    return Download("toy", "Us", "Free", f"{server.url}/toy/", tmp_path / "toy.txt")


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_a_set_arrives_whole_and_only_once(toy, server, monkeypatch):
    monkeypatch.delenv("STYLECONTENT_MIRROR")
    assert fetch(toy)
    assert not fetch(toy)
    assert contents(data_folder("toy")) == FILES
    assert server.requests == Counter(PATHS)
    assert (data_folder("toy") / "a+0.txt").stat().st_mode == toy.checksums.stat().st_mode


def test_a_dropped_connection_is_retried(toy, server):
    server.cuts = fetching.RETRIES
    fetch(toy)
    assert contents(data_folder("toy")) == FILES


@pytest.mark.parametrize(("body", "reason"), [(None, "404"), (b"other", "checksum is wrong")])
def test_a_failure_leaves_no_half_set_and_the_next_fetch_resumes(
    toy, server, tmp_path, body, reason
):
    server.files[PATHS[1]] = body
    with pytest.raises(InputError, match=f"{reason}.*stylecontent data fetch toy"):
        fetch(toy)
    with pytest.raises(InputError, match="stylecontent data fetch toy"):
        data_folder("toy")
    (tmp_path / "data/.toy.partial/tmp-of-a-killed-fetch").write_text("half")
    server.files[PATHS[1]] = b"second"
    fetch(toy)
    assert contents(data_folder("toy")) == FILES
    assert server.requests[PATHS[0]] == 1


def test_a_changed_copy_is_reported_and_left_alone(toy):
    fetch(toy)
    (data_folder("toy") / "a+0.txt").write_text("mine")
    with pytest.raises(InputError, match=r"1 of its 2 files .* first a\+0\.txt"):
        fetch(toy)
    assert (data_folder("toy") / "a+0.txt").read_text() == "mine"


def test_an_empty_folder_is_no_data_set(toy, tmp_path):
    (tmp_path / "data/toy").mkdir(parents=True)
    assert fetch(toy)


def test_the_command_shows_terms_and_fetches_from_a_mirror(toy, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/toy_data.py").write_text(
        "from pathlib import PosixPath\nfrom stylecontent import Download, hookimpl\n"
        f"@hookimpl\ndef register(registry):\n    registry.add_download({toy!r})\n"
    )
    env = {"STYLECONTENT_PLUGINS": tmp_path / "plugins"}
    fetched = cli("data", "fetch", "toy", env=env)
    assert (fetched.returncode, fetched.stderr) == (0, "")
    assert "Credit: Us\n  Terms: Free" in fetched.stdout
    listing = cli("data", env=env).stdout
    assert "toy (fetched)" in listing
    assert "fsdd (not fetched)" in listing
    unknown = cli("data", "fetch", "fsd")
    assert unknown.returncode == 2
    assert 'Did you mean "fsdd"?' in unknown.stderr


@pytest.mark.parametrize("download", installed().downloads.values(), ids=lambda d: d.name)
def test_each_catalogued_set_is_pinned_and_lists_its_files(download):
    assert len(download.url.split("/")[5]) == 40
    assert download.url.endswith("/")
    assert {len(checksum) for checksum in download.files().values()} == {64}


def test_checksums_in_capitals_verify_as_they_download(toy):
    lines = (line.rpartition(" ") for line in toy.checksums.read_text().splitlines())
    toy.checksums.write_text("".join(f"{name} {sha.upper()}\n" for name, _, sha in lines))
    assert fetch(toy) and not fetch(toy)


def test_a_protocol_that_pooch_lacks_is_not_called_a_wrong_checksum(toy, monkeypatch):
    monkeypatch.delenv("STYLECONTENT_MIRROR")
    with pytest.raises(InputError, match="Unrecognized URL protocol 'nonesuch'"):
        fetch(replace(toy, url="nonesuch://127.0.0.1/"))


def test_a_mirrors_password_is_not_shown(toy, server, monkeypatch):
    monkeypatch.setenv("STYLECONTENT_MIRROR", server.url.replace("://", "://me:secret@"))
    server.files.clear()
    with pytest.raises(InputError, match="404") as caught:
        fetch(toy)
    assert "secret" not in str(caught.value)
