import numpy as np
import pytest
import soundfile

from stylecontent import InputError
from stylecontent_plugins.datasets.speech import Speech
from stylecontent_plugins.readers import files


def tone(rate):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(rate // 10) / rate)


@pytest.fixture
def folder(tmp_path):
    soundfile.write(tmp_path / "1_ann_lee_0.wav", tone(8000), 8000)
    soundfile.write(tmp_path / "2_Bo_0.flac", np.outer(tone(44100), [1.5, 0.5]), 44100, "PCM_24")
    return tmp_path


@pytest.mark.parametrize(("asked", "rate"), [(None, 8000), (16000, 16000)])
def test_any_rate_and_channels_give_the_same_tone(folder, asked, rate):
    data = Speech(path=folder, rate=asked).load(None)
    assert (data.kind, data.meta, data.values.shape) == ("audio", {"rate": rate}, (2,))
    assert (data.styles.tolist(), data.contents.tolist()) == (["ann_lee", "Bo"], ["1", "2"])
    for sound in data.values:
        assert np.allclose(sound[50:-50], tone(rate)[50:-50], atol=2e-3)


def test_an_empty_or_foreign_file_is_named(folder):
    soundfile.write(folder / "3_Bo_0.wav", np.zeros(0), 8000)
    with pytest.raises(InputError, match=r"3_Bo_0\.wav is empty"):
        Speech(path=folder).load(None)
    (folder / "3_Bo_0.wav").write_text("no sound")
    with pytest.raises(InputError, match=r"3_Bo_0\.wav cannot be read as sound"):
        Speech(path=folder).load(None)


def test_sound_too_long_for_memory_is_refused_before_it_is_read(folder, monkeypatch):
    monkeypatch.setattr(files, "memory", lambda: 1000)
    with pytest.raises(InputError, match="GB of memory"):
        Speech(path=folder).sources()


def test_the_spoken_digits_fill_their_table(real_data, preset):
    real_data("fsdd")
    data = preset("speech")
    assert len(set(zip(data.styles, data.contents, data.labels("take"), strict=True))) == 600
    assert (len(set(data.styles)), len(set(data.contents)), data.meta["rate"]) == (6, 10, 8000)


@pytest.mark.parametrize("suffix", [".wav", ".aiff", ".flac"])
def test_a_truncated_sound_is_named(folder, suffix):
    file = folder / f"3_Bo_0{suffix}"
    soundfile.write(file, tone(80000), 8000)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match=rf"3_Bo_0\{suffix} cannot be read as sound"):
        Speech(path=folder).load(None)


def test_a_sound_that_was_written_to_a_pipe_is_whole(folder):
    file = folder / "1_ann_lee_0.wav"
    header, _, rest = file.read_bytes().partition(b"data")
    file.write_bytes(header + b"data\xff\xff\xff\xff" + rest[4:])
    assert np.allclose(Speech(path=folder).load(None).values[0], tone(8000), atol=1e-4)


def test_a_voice_memo_is_refused_and_not_passed_over(folder):
    (folder / "3_Bo_0.m4a").write_text("a phone's")
    with pytest.raises(InputError, match=r"3_Bo_0\.m4a .* Save it as WAV or FLAC"):
        Speech(path=folder).load(None)
