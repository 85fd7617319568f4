"""The readers, against NumPy and Pillow."""

import numpy as np
import pytest
from PIL import Image, ImageOps

LUMA = np.array([0.299, 0.587, 0.114])


def scene(height=48, width=64):
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / (3 + c) + y / 7) + np.cos(y * x / (150 + 40 * c)) for c in range(3)]
    return (128 + 45 * np.dstack(waves)).astype(np.uint8)


@pytest.mark.parametrize(
    "code", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
)
def test_npy_of_every_type_and_layout(probe, tmp_path, code):
    values = np.random.default_rng(0).normal(size=(2, 3, 4)) * 40
    values = np.abs(values) if code[0] == "u" else values
    for endian, order, version in [("<", "C", 1), (">", "F", 2), ("<", "F", 3), (">", "C", 1)]:
        array = np.array(values, dtype=endian + code, order=order)
        with open(tmp_path / "a.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(version, 0))
        np.testing.assert_array_equal(probe("npy", tmp_path / "a.npy"), array.astype(float))


@pytest.mark.parametrize("shape", [(), (5,), (0, 3), (1, 1), (40_000, 2)])
def test_npy_of_any_shape(probe, tmp_path, shape):
    array = np.random.default_rng(0).normal(size=shape).astype("f4")
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(
        probe("npy", tmp_path / "a.npy"), array.astype(float), strict=True
    )


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_lossless_grey_is_exact(probe, tmp_path, suffix, dtype):
    white = np.iinfo(dtype).max
    pixels = np.random.default_rng(0).integers(0, white, (33, 47), dtype, endpoint=True)
    Image.fromarray(pixels).save(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(
        probe("image", tmp_path / f"a.{suffix}"), np.float32(pixels / white)
    )


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA", "1"])
@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_colour_becomes_luma(probe, tmp_path, mode, name):
    image = Image.fromarray(scene()).convert(mode)
    image.save(tmp_path / name, compression="tiff_lzw")
    expected = np.asarray(image.convert("RGB")) @ LUMA / 255
    np.testing.assert_allclose(probe("image", tmp_path / name), expected, atol=1e-7)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg(probe, tmp_path, mode, progressive):
    Image.fromarray(scene()).convert(mode).save(tmp_path / "a.jpg", progressive=progressive)
    expected = np.asarray(Image.open(tmp_path / "a.jpg").convert("RGB")) @ LUMA / 255
    np.testing.assert_allclose(probe("image", tmp_path / "a.jpg"), expected, atol=2.5 / 255)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_pictures_come_out_upright(probe, tmp_path, orientation, name):
    image = Image.fromarray(scene()[..., 0])
    image.getexif()[274] = orientation
    image.save(tmp_path / name, exif=image.getexif(), **({"quality": 100} if "jpg" in name else {}))
    expected = np.asarray(ImageOps.exif_transpose(image)) / 255
    np.testing.assert_allclose(probe("image", tmp_path / name), expected, atol=2.5 / 255)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.jpg", {"restart_marker_rows": 1}),
        ("a.png", {}),
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
    ],
)
def test_truncated_images_are_refused(probe, tmp_path, name, options):
    file = tmp_path / name
    Image.fromarray(scene()).save(file, **options)
    whole = file.read_bytes()
    between_scans = [i for i in range(len(whole)) if whole[i : i + 2] in (b"\xff\xda", b"\xff\xd1")]
    for size in [*range(10, len(whole) - 40, len(whole) // 15), *between_scans]:
        file.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=name):
            probe("image", file)


@pytest.mark.parametrize(
    ("cause", "mode", "options"),
    [
        ("JPEG compression", "RGB", {"compression": "jpeg"}),
        ("signed or float", "I", {}),
        ("signed or float", "F", {}),
        ("signed or float", "RGB", {"tiffinfo": {339: (2, 2, 2)}}),
        ("BigTIFF", "L", {"big_tiff": True}),
    ],
)
def test_tiffs_that_would_be_misread_are_refused(probe, tmp_path, cause, mode, options):
    Image.fromarray(scene()).convert(mode).save(tmp_path / "a.tif", **options)
    with pytest.raises(ValueError, match=cause):
        probe("image", tmp_path / "a.tif")


def test_a_tiff_with_a_damaged_strip_is_refused(probe, tmp_path):
    file = tmp_path / "a.tif"
    Image.fromarray(scene()).save(file, compression="tiff_adobe_deflate")
    whole = file.read_bytes()
    file.write_bytes(whole[:8] + bytes(200) + whole[208:])
    with pytest.raises(ValueError, match="damaged"):
        probe("image", file)


@pytest.mark.parametrize(
    ("name", "mode", "settings", "tolerance"),
    [
        ("a.png", "RGB", {}, 1e-6),
        ("a.png", "RGBA", {}, 1e-6),
        ("a.png", "P", {}, 1e-6),
        ("a.png", "L", {}, 1e-6),
        ("a.pgm", "L", {}, 1e-6),
        ("a.tif", "RGB", {}, 1e-6),
        ("a.jpg", "RGB", {"subsampling": 0}, 4 / 255),
        ("a.jpg", "RGB", {"subsampling": 2}, 6 / 255),
        ("a.jpg", "CMYK", {}, 4 / 255),
    ],
)
def test_colour_reads_as_pillow_reads_it(probe, tmp_path, name, mode, settings, tolerance):
    coarse = np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8)
    image = Image.fromarray(coarse).resize((62, 46), Image.Resampling.BICUBIC).convert(mode)
    exif = Image.Exif()
    exif[274] = 6 if name == "a.jpg" else 1
    image.save(tmp_path / name, exif=exif, **settings)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)).convert("RGB"))
    np.testing.assert_allclose(probe("colour", tmp_path / name), expected / 255, atol=tolerance)
