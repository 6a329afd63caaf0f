import base64
import io
import logging
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image as Pillow

from surehand import Audio, File, Image, UsageError
from surehand.core.media import attach
from surehand.support import download, sounds

RED, GREEN, BLUE, WHITE = (220, 30, 30), (30, 200, 30), (30, 30, 220), (255, 255, 255)


def quarters():
    values = np.zeros((64, 96, 3), np.uint8)
    values[:32, :48], values[:32, 48:], values[32:, :48], values[32:, 48:] = RED, GREEN, BLUE, WHITE
    return Pillow.fromarray(values)


def corners(picture):
    values = np.asarray(picture, int)
    return np.array([values[8, 8], values[8, -8], values[-8, 8], values[-8, -8]])


def saved(picture, form, **options):
    buffer = io.BytesIO()
    picture.save(buffer, form, **options)
    return buffer.getvalue()


def turned(form):
    """As a phone held upright saves it: lying on its side, with a note to turn it."""
    exif = Pillow.Exif()
    exif[274], exif[271] = 6, "PhoneMaker"
    return saved(quarters().rotate(90, expand=True), form, exif=exif.tobytes())


def heic():
    import pillow_heif

    pillow_heif.register_heif_opener()
    return turned("HEIF")


def tone(form, codec, rate=44100, layout="stereo", seconds=3, **options):
    """440 Hz at half the full level."""
    wave = np.sin(2 * np.pi * 440 * np.arange(rate * seconds) / rate).astype("f4") / 2
    frame = av.AudioFrame.from_ndarray(np.tile(wave, (1 + (layout == "stereo"), 1)), format="fltp", layout=layout)
    frame.rate, frame.pts, buffer = rate, 0, io.BytesIO()
    with av.open(buffer, "w", format=form, options=options) as out:
        stream = out.add_stream(codec, rate=rate, layout=layout)
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


PICTURES = {
    **{form: lambda form=form: saved(quarters(), form) for form in ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF")},
    "exif": lambda: turned("JPEG"),
    "exif tiff": lambda: turned("TIFF"),
    "heic": heic,
    "avif": lambda: saved(quarters(), "AVIF"),
    "cmyk": lambda: saved(quarters().convert("CMYK"), "JPEG"),
}
SOUNDS = {
    "stereo": ("wav", "pcm_s16le"),
    "8 kHz": ("wav", "pcm_mulaw", 8000, "mono"),
    "24-bit": ("wav", "pcm_s24le", 48000),
    "mp3": ("mp3", "mp3"),
    "m4a": ("ipod", "aac"),
    "aiff": ("aiff", "pcm_s16be"),
    "flac": ("flac", "flac"),
    "opus": ("ogg", "libopus", 48000),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_pictures_come_out_upright_and_rgb(kind):
    image = attach(PICTURES[kind]())
    picture = image.to_pil()
    assert (type(image), picture.mode, picture.size) == (Image, "RGB", (96, 64))
    assert np.abs(corners(picture) - [RED, GREEN, BLUE, WHITE]).max() < 16
    assert image.path.suffix in Image.suffixes and image.mime.startswith("image/")


@pytest.mark.parametrize("kind", PICTURES)
def test_a_truncated_picture_is_refused(kind):
    whole = PICTURES[kind]()
    with pytest.raises(UsageError, match=r"photo\.jpg is cut short"):
        Image(whole[: len(whole) * 9 // 10 - 20], name="photo.jpg").to_pil()


@pytest.mark.parametrize(
    ("dtype", "full", "form"), [("u1", 255, "PNG"), ("u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("f4", 1, "TIFF")]
)
def test_grey_keeps_its_shades_at_any_depth(dtype, full, form):
    values = (np.array([[0, 0.2, 0.6, 1]]) * full).astype(dtype)
    assert np.asarray(Image(saved(Pillow.fromarray(values), form)).to_pil())[0, :, 1].tolist() == [0, 51, 153, 255]


@pytest.mark.parametrize(("ink", "paper"), [((0, 0, 0), WHITE), (WHITE, (0, 0, 0))])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_drawn_on_transparency_stays_visible(ink, paper, mode):
    picture = Pillow.new("RGBA", (8, 8), (*ink, 0))
    picture.putpixel((1, 1), (*ink, 255))
    flat = Image(saved(picture.convert(mode), "PNG")).to_pil()
    assert (flat.getpixel((1, 1)), flat.getpixel((5, 5))) == (ink, paper)


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_the_pixel_limit_is_read_from_the_header(side):
    small = saved(Pillow.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(UsageError, match="80 megapixels"):
        Image(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]).to_pil()


def test_a_wrong_type_is_named(tmp_path):
    for data, cause in [(b"%PDF-1.7 ...", "application/pdf, not"), (b"", "empty, not"), (b"<html>", "not")]:
        with pytest.raises(UsageError, match=f"a.png is {cause} a readable picture"):
            Image(data, name="a.png").to_pil()
        with pytest.raises(UsageError, match=f"a.mp3 is {cause} a readable recording"):
            Audio(data, name="a.mp3").to_array()
    with pytest.raises(UsageError, match="image/png, not a readable recording"):
        Audio(Image(quarters())).to_array()
    for source in (3, tmp_path, tmp_path / "none.png", "x" * 5000):
        with pytest.raises(UsageError, match="path"):
            Image(source)


def test_pil_images_and_arrays():
    values = np.asarray(quarters())
    for source in (quarters(), quarters().convert("CMYK"), values, values / 255, values.astype("u2") * 257):
        assert np.array_equal(attach(source).to_pil(), values)
    assert Image(Pillow.open(io.BytesIO(turned("JPEG")))).to_pil().size == (96, 64)
    for wrong, advice in [(values.T, "height x width"), (values - 99.0, "Scale it"), (np.zeros(9), "rate=")]:
        with pytest.raises(UsageError, match=advice):
            attach(wrong)


def test_a_data_url_is_bounded_and_has_no_metadata():
    head, _, data = Image(turned("JPEG")).data_url(48).partition(",")
    assert (head, Pillow.open(io.BytesIO(base64.b64decode(data))).size) == ("data:image/jpeg;base64", (48, 32))
    assert b"PhoneMaker" not in base64.b64decode(data)
    assert Image(quarters()).data_url().startswith("data:image/png")
    noise = np.random.default_rng(0).integers(256, size=(700, 700, 3))
    assert Image(noise).data_url().startswith("data:image/jpeg")


def assert_tone(samples):
    assert (samples.dtype, samples.ndim) == (np.float32, 1)
    assert len(samples) == pytest.approx(48_000, abs=1500)
    assert np.abs(np.fft.rfft(samples[16_000:32_000])).argmax() == 440
    assert samples[16_000:32_000].max() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("kind", SOUNDS)
def test_sound_comes_out_mono_at_the_rate_and_is_refused_when_cut(kind):
    whole = tone(*SOUNDS[kind])
    audio = attach(whole)
    assert type(audio) is Audio and audio.mime.startswith("audio/")
    assert_tone(audio.to_array(16_000))
    with pytest.raises(UsageError, match="cut short"):
        Audio(whole[: len(whole) * 3 // 5]).to_array()


def test_recordings_that_do_not_state_their_length():
    streamed = bytearray(tone("wav", "pcm_s16le"))
    at = streamed.index(b"data") + 4
    streamed[at : at + 4] = struct.pack("<I", 0x7FFFF000)
    for data in (streamed, tone("mp3", "mp3", write_xing="0"), tone("webm", "libopus", 48000, live="1")):
        assert_tone(attach(data).to_array())


def test_the_length_limit(monkeypatch):
    monkeypatch.setattr(sounds, "MAX_SECONDS", 2)
    for data in (tone("flac", "flac"), tone("adts", "aac")):
        with pytest.raises(UsageError, match="longer than the limit"):
            Audio(data).to_array()


def test_sound_from_an_array():
    wave = np.sin(2 * np.pi * 440 * np.arange(24_000) / 8000) / 2
    for source in (wave, (wave * 32767).astype("i2"), np.stack([wave, wave]), np.stack([wave, wave], 1)):
        assert_tone(Audio(source, rate=8000).to_array())
    with pytest.raises(UsageError, match="rate="):
        Audio(wave)


def test_the_kind_follows_the_content_unless_the_name_says_text(tmp_path):
    jpeg = saved(quarters(), "JPEG")
    (tmp_path / "upload").write_bytes(jpeg)
    for image in (attach(jpeg, "photo.png"), attach(jpeg, "blob"), attach(tmp_path / "upload")):
        assert (type(image), image.mime) == (Image, "image/jpeg")
    table = attach(b"BMI,age\n22,40\n", "../people.csv")
    assert (type(table), table.mime, table.path.suffix) == (File, "text/csv", ".csv")
    assert table.save(tmp_path) == tmp_path / "people.csv"
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(attach, [jpeg] * 64))) == 1


def test_save_converts_by_suffix(tmp_path):
    image, audio = Image(quarters(), name="flag.png"), Audio(tone("wav", "pcm_s16le"))
    assert image.save(f"{tmp_path}/new/").read_bytes() == image.path.read_bytes()
    assert Pillow.open(image.save(tmp_path / "flag.jpg")).format == "JPEG"
    for suffix, mime in [(".mp3", "audio/mpeg"), (".m4a", "audio/mp4")]:
        copy = Audio(audio.save(tmp_path / f"tone{suffix}"))
        assert copy.mime == mime
        assert_tone(copy.to_array())
    with pytest.raises(UsageError, match=r"Use \.png"):
        image.save(tmp_path / "flag.mp3")


def test_notebooks_show_pictures_and_play_sound():
    shown = Image(quarters())._repr_mimebundle_()
    assert Pillow.open(io.BytesIO(base64.b64decode(shown["image/png"]))).size == (96, 64)
    assert '<audio controls src="data:audio/wav;base64,UklGR' in Audio(np.zeros(80), rate=8000)._repr_html_()


def test_a_record_outlives_its_file():
    image = Image(quarters())
    record = image.record()
    image.path.unlink()
    assert File.from_record(record).mime == "image/png"
    with pytest.raises(UsageError, match="Attach it again"):
        File.from_record(record).to_pil()


def test_urls(serve, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    server = serve(lambda request: (404, b"") if "gone" in request.path else (200, saved(quarters(), "PNG")))
    image = attach(f"{server.url}/%E6%97%97?token=secret")
    assert (type(image), image.name, image.to_pil().size) == (Image, "旗", (96, 64))
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    for path, cause in [("gone", "HTTP 404"), ("big", "it is over")]:
        with pytest.raises(UsageError, match=cause) as caught:
            File(f"{server.url}/{path}?token=secret")
        assert "secret" not in str(caught.value) + caplog.text
