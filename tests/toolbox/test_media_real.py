"""The media tools on real weights: 490 MB, and 2.1 GB more with LARGE_MEDIA_MODELS=1.

The photographs come with scikit-image, and Piper supplies the speech.
"""

import os
from difflib import SequenceMatcher
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from surehand import Agent, Audio, Call, Image, load_tool
from surehand.models import ScriptedModel

pytestmark = pytest.mark.real
large = pytest.mark.skipif(not os.environ.get("LARGE_MEDIA_MODELS"), reason="set LARGE_MEDIA_MODELS=1")
PHOTOS = Path(find_spec("skimage").origin).parent / "data"
RECEIPT = [("Flat white", "4.50"), ("Lemon tart", "6.25"), ("牛肉面", "28.00")]


def test_detection_on_a_phone_photo_reaches_the_model_and_the_user(tmp_path):
    exif = Pillow.Exif()
    exif[274] = 6
    Pillow.open(PHOTOS / "coffee.png").rotate(90, expand=True).save(tmp_path / "coffee.jpg", exif=exif, quality=95)
    photo = Image(tmp_path / "coffee.jpg")
    model = ScriptedModel([Call("object_detection", {"image": photo.handle}), "A cup."])
    run = Agent(model, tools=[load_tool("ObjectDetection", device="cpu")]).run("What is here?", files=[photo])
    found = run.calls[0].result
    boxes = {box.label: box.box for box in found.boxes}
    assert boxes["cup"] == pytest.approx((172, 17, 410, 287), abs=25) and "spoon" in boxes
    assert f"cup {boxes['cup']}, score " in str(found) and str(found) in run.messages[-2].text
    assert run.files == [found.image]
    red, _, blue = found.image.to_pil().getpixel((boxes["cup"][0] + 1, 200))
    assert blue > red  # the outline, on a red saucer


def test_classification():
    assert "cat" in load_tool("Classification", model="microsoft/resnet-50")(PHOTOS / "chelsea.png").splitlines()[0]


@pytest.mark.parametrize("angle", [6, 90, 180])
def test_ocr_keeps_each_price_beside_its_item(angle):
    paper, font = Pillow.new("RGB", (520, 260), "white"), ImageFont.truetype("wqy-microhei.ttc", 30)
    for row, (item, price) in enumerate(RECEIPT):
        ImageDraw.Draw(paper).text((30, 50 + 55 * row), item, "black", font)
        ImageDraw.Draw(paper).text((400, 50 + 55 * row), price, "black", font)
    text = load_tool("OCR")(paper.rotate(angle, Pillow.BICUBIC, expand=True, fillcolor="white"))
    assert [tuple(line.split("  ")) for line in text.splitlines()] == RECEIPT


def test_ocr_reads_large_type_whole():
    sign = Pillow.new("RGB", (900, 260), "white")
    ImageDraw.Draw(sign).text((30, 30), "Closed on Friday", "black", ImageFont.load_default(100))
    assert load_tool("OCR")(sign) == "Closed on Friday"


def test_ocr_on_a_photographed_page_and_a_blank():
    assert "the markers are found at the two extreme parts" in load_tool("OCR")(PHOTOS / "page.png")
    assert load_tool("OCR")(np.zeros((1, 1))) == "The picture has no readable text."


def test_speech_is_heard_again(tmp_path):
    def likeness(heard, said):
        return SequenceMatcher(None, heard.lower(), said.lower(), autojunk=False).ratio()

    onnxruntime.set_seed(1)  # Piper draws noise
    speak, listen = load_tool("TextToSpeech"), load_tool("SpeechToText", model="openai/whisper-tiny")
    question, reply = "Please tell me what the weather will be like tomorrow.", "It will be very cold in the morning."
    spoken = speak(question)
    narrow = spoken.to_array(8000)
    for audio in (spoken.save(tmp_path / "q.m4a"), Audio(np.stack([narrow * 0, narrow]), rate=8000)):
        assert likeness(listen(audio), question) > 0.8
    late = np.concatenate([spoken.to_array(), np.zeros(28 * 16_000), speak(reply).to_array()])
    assert likeness(listen(Audio(late, rate=16_000))[-len(reply) :], reply) > 0.7  # past Whisper's 30-second window


@large
def test_a_phrase_finds_and_segments_its_object():
    (flag,) = load_tool("TextToBbox")(PHOTOS / "astronaut.png", "a flag").boxes
    assert flag.box == pytest.approx((0, 0, 100, 510), abs=25)
    before = Image(PHOTOS / "coffee.png").to_pil()
    after = load_tool("SegmentObject")(before, "a spoon").image.to_pil()
    change = np.abs(np.asarray(after, int) - np.asarray(before)).sum(axis=2)
    assert change[270:290, 350:370].mean() > 60 > 15 > change[130:150, 280:300].mean()  # the bowl, and the coffee


@large
def test_the_default_classifier_and_vision_model():
    assert "cat" in load_tool("Classification")(PHOTOS / "chelsea.png")
    assert "cat" in load_tool("ImageDescription")(PHOTOS / "chelsea.png")
    assert "orange" in load_tool("VQA")(PHOTOS / "astronaut.png", "What colour is her suit? <image>").lower()
