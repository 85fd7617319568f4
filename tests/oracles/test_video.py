"""The video readers, against frames that are known and FFmpeg's own program."""

import subprocess

import numpy as np
import pytest
from PIL import Image


def frames(count=12, height=36, width=50):
    t, y, x = np.mgrid[:count, :height, :width]
    return (128 + 60 * np.sin((x - 2 * t) / 5) + 50 * np.cos((y + t) / 3) + x / 4).astype(np.uint8)


def ffmpeg(*args, given=None):
    return subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *map(str, args)],
        input=given,
        stdout=subprocess.PIPE,
        check=True,
    ).stdout


def encode(file, clip, *options):
    size = f"{clip.shape[2]}x{clip.shape[1]}"
    ffmpeg(
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-s",
        size,
        "-i",
        "-",
        *options,
        f"file:{file}",
        given=clip.tobytes(),
    )
    return file


def decode(file, shape):
    raw = ffmpeg(
        "-i", f"file:{file}", "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", "-"
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, *shape[1:]) / 255


def reduced(clip, factor, border):
    rows, cols = ((n - 2 * border) // factor for n in clip.shape[1:])
    inner = clip[:, border : border + rows * factor, border : border + cols * factor]
    return inner.reshape(-1, rows, factor, cols, factor).mean(axis=(2, 4))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("50% a:b é.MP4", "-c:v libx264 -pix_fmt yuv420p"),
        ("ten.mkv", "-c:v libx264 -pix_fmt yuv420p10le"),
        ("sound.mp4", "-f lavfi -i sine=d=2 -c:v libx264 -pix_fmt yuv420p"),
        ("sound.mkv", "-f lavfi -i sine=d=2 -c:v libx264 -pix_fmt yuv420p"),
        ("a.avi", "-c:v mpeg4 -bf 2"),
        ("jpeg.avi", "-c:v mjpeg"),
        ("rgb.avi", "-c:v rawvideo -pix_fmt bgr24"),
        ("packed.avi", "-c:v rawvideo -pix_fmt uyvy422"),
        ("a.webm", "-c:v libvpx-vp9 -pix_fmt yuv420p"),
        ("a.ts", "-c:v mpeg2video"),
        ("a.y4m", "-pix_fmt yuv444p"),
    ],
)
def test_containers_and_codecs(probe, tmp_path, name, options):
    file = encode(tmp_path / name, frames(), *options.split())
    clip = probe("video", file, 1, 0)
    assert clip.shape == frames().shape
    np.testing.assert_allclose(clip, decode(file, clip.shape), atol=1.01 / 255)
    assert np.abs(clip - frames() / 255).mean() < 0.02


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_rotated_video_is_upright_before_it_is_reduced(probe, tmp_path, angle):
    plain = encode(tmp_path / "plain.mov", frames(), "-c:v", "png")
    ffmpeg("-i", plain, "-c", "copy", "-metadata:s:v", f"rotate={angle}", tmp_path / "a.mov")
    upright = np.rot90(frames(), angle // 90, axes=(1, 2)) / 255
    np.testing.assert_array_equal(decode(tmp_path / "a.mov", upright.shape), upright)
    np.testing.assert_allclose(
        probe("video", tmp_path / "a.mov", 7, 2), reduced(upright, 7, 2), atol=1e-6
    )


def test_a_video_trimmed_without_encoding_begins_where_a_player_does(probe, tmp_path):
    whole = encode(tmp_path / "whole.mp4", frames(50), "-pix_fmt", "yuv420p", "-g", 20)
    ffmpeg("-ss", 1, "-i", whole, "-c", "copy", tmp_path / "a.mp4")
    np.testing.assert_array_equal(
        probe("video", tmp_path / "a.mp4", 1, 0), probe("video", whole, 1, 0)[25:]
    )


@pytest.mark.parametrize(
    ("tags", "dtype", "chroma", "black", "white"),
    [
        ("C420jpeg", "u1", 12, 16, 235),
        ("C420mpeg2 XYSCSS=420MPEG2 XCOLORRANGE=FULL XCOMMENT=" + "x" * 60, "u1", 12, 0, 255),
        ("Cmono", "u1", 0, 0, 255),
        ("C420p10", "<u2", 12, 64, 940),
        ("Cmono16", "<u2", 0, 0, 65535),
    ],
)
def test_y4m_frames_stay_in_step(probe, tmp_path, tags, dtype, chroma, black, white):
    luma = np.random.default_rng(0).integers(black, white + 1, (4, 3, 5)).astype(dtype)
    body = b"".join(b"FRAME\n" + f.tobytes() + np.full(chroma, 128, dtype).tobytes() for f in luma)
    (tmp_path / "a.y4m").write_bytes(
        f"YUV4MPEG2 W5 H3 F30000:1001 Ip A1:1 {tags}\n".encode() + body
    )
    np.testing.assert_allclose(
        probe("video", tmp_path / "a.y4m", 1, 0), (luma - black) / (white - black), atol=1e-6
    )


def test_frames_in_a_folder_come_in_the_order_of_their_numbers(probe, tmp_path):
    folder = tmp_path / "take 2"
    folder.mkdir()
    for i, frame in enumerate(frames()):
        Image.fromarray(frame).save(folder / f"f{i}.PNG")
    (folder / "notes.txt").write_text("not a frame")
    (folder / "._f0.PNG").write_text("nor this")
    np.testing.assert_allclose(
        probe("video", folder, 3, 1), reduced(frames() / 255, 3, 1), atol=1e-6
    )
    Image.fromarray(frames()[0].T).save(folder / "f12.png")
    with pytest.raises(ValueError, match=r"f12\.png: it is 50 × 36"):
        probe("video", folder, 1, 0)


@pytest.mark.parametrize(
    ("dtype", "order", "white"), [("u1", "C", 255), (">f8", "C", 1), ("u2", "F", 65535)]
)
def test_npy_clips(probe, tmp_path, dtype, order, white):
    np.save(tmp_path / "a.npy", np.asarray(frames(), dtype, order))
    np.testing.assert_allclose(
        probe("video", tmp_path / "a.npy", 2, 0), reduced(frames() / white, 2, 0), rtol=1e-6
    )


@pytest.mark.parametrize("name", ["a.mp4", "early.mp4", "a.mkv", "a.avi", "a.y4m"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_truncated_video_is_an_error(probe, tmp_path, name, kept):
    noise = np.random.default_rng(0).integers(0, 255, (41, 36, 50), np.uint8)
    early = ["-movflags", "faststart"] if name == "early.mp4" else []
    file = encode(tmp_path / name, noise, "-pix_fmt", "yuv420p", *early)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(ValueError, match=rf"{name}: .*truncated"):
        probe("video", file, 1, 0)


def test_an_avi_cut_between_frames_is_an_error(probe, tmp_path):
    whole = encode(tmp_path / "a.avi", frames(), "-c:v", "mjpeg").read_bytes()
    (tmp_path / "a.avi").write_bytes(whole[: whole.index(b"00dc", len(whole) // 2)])
    with pytest.raises(ValueError, match="truncated"):
        probe("video", tmp_path / "a.avi", 1, 0)


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_damage_within_a_video_is_an_error(probe, tmp_path, monkeypatch, codec, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    noise = np.random.default_rng(0).integers(0, 255, (20, 96, 128), np.uint8)
    data = bytearray(
        encode(tmp_path / "a.mp4", noise, "-c:v", codec, "-pix_fmt", "yuv420p").read_bytes()
    )
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(ValueError, match="damaged near frame"):
        probe("video", tmp_path / "a.mp4", 1, 0)


def test_trimmed_and_joined_streams_read_as_players_show_them(probe, tmp_path):
    open_gop = ["-x264-params", "open-gop=1:keyint=12:min-keyint=12:b-adapt=0:bframes=3"]
    whole = encode(
        tmp_path / "whole.ts", frames(50), "-c:v", "libx264", "-pix_fmt", "yuv420p", *open_gop
    )
    ffmpeg("-ss", 0.7, "-i", whole, "-c", "copy", tmp_path / "trimmed.mkv")
    (tmp_path / "joined.ts").write_bytes(2 * whole.read_bytes())
    for file in (tmp_path / "trimmed.mkv", tmp_path / "joined.ts"):
        clip = probe("video", file, 1, 0)
        np.testing.assert_allclose(clip, decode(file, clip.shape), atol=1.01 / 255)


def test_a_playlist_is_not_followed(probe, tmp_path):
    encode(tmp_path / "a.mkv", frames())
    (tmp_path / "list.mkv").write_text("ffconcat version 1.0\nfile a.mkv\n")
    with pytest.raises(ValueError, match="not a video"):
        probe("video", tmp_path / "list.mkv", 1, 0)


def test_an_animation_holds_every_frame_and_loops(probe, tmp_path):
    np.save(tmp_path / "a.npy", frames() / 255)
    probe("animate", tmp_path / "a.npy", tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (12, 0)
        for i, frame in enumerate(frames()):
            gif.seek(i)
            np.testing.assert_array_equal(gif.convert("L"), frame)
            assert gif.info["duration"] in (120, 130)


@pytest.mark.parametrize("shape", [(12, 12, 12), (1, 16, 16), (5, 8, 11)])
def test_spectra_and_their_peaks_match_a_padded_fft(probe, tmp_path, shape):
    """Noise has many summits of nearly equal height, which is the hardest case."""
    bank = np.random.default_rng(0).normal(size=(12, *shape))
    np.save(tmp_path / "bank.npy", bank)
    padded = [128 if n > 1 else 1 for n in shape]
    for field, peak in zip(bank, probe("peaks", tmp_path / "bank.npy"), strict=True):
        spectrum = np.abs(np.fft.fftn(field, padded, axes=(0, 1, 2)))
        ours = np.abs(
            (field * np.exp(-2j * np.pi * np.tensordot(peak, np.indices(shape), 1))).sum()
        )
        assert spectrum.max() <= ours < 1.02 * spectrum.max()
    np.save(tmp_path / "field.npy", field)
    np.testing.assert_allclose(
        probe("spectrum", tmp_path / "field.npy"), np.fft.fftshift(spectrum), atol=1e-9
    )
