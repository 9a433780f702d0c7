from pathlib import Path

import av
import numpy as np

from stylecontent_plugins.readers.videos import open_video


def test_a_time_in_a_videos_name_and_latin_1_in_its_title_do_no_harm(tmp_path, monkeypatch):
    file, white = tmp_path / "at10:30.avi", np.full((32, 48), 255, np.uint8)
    with av.open(str(file), "w") as container:
        container.metadata["title"] = "cafe"
        stream = container.add_stream("mpeg4", 25, width=48, height=32)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(white, format="gray")))
        container.mux(stream.encode())
    file.write_bytes(file.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    monkeypatch.chdir(tmp_path)
    (frame,) = open_video(Path(file.name)).frames()
    assert np.allclose(frame, white / 255, atol=0.01)
