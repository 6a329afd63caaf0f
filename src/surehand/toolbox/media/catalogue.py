"""The names of this area. The aliases are AgentLego's names."""

from ...bridges.registry import Alias, Listing

_TORCH = ("torch", "transformers")


def _tool(
    name: str, alias: str, module: str, extra: str, needs: tuple[str, ...], checked: str = "real"
) -> list[Listing | Alias]:
    target = f"surehand.toolbox.media.{module}:make_{name}"
    return [Listing(name, target, extra=extra, modules=needs, checked=checked), Alias(alias, name)]


_LOOK = "real; a server: stand-in"
_DRAW = "random weights; services: stand-in"
CATALOGUE: list[Listing | Alias] = [
    *_tool("object_detection", "ObjectDetection", "detect", "vision", _TORCH),
    *_tool("text_to_bbox", "TextToBbox", "detect", "vision", _TORCH),
    *_tool("segment_object", "SegmentObject", "detect", "vision", _TORCH),
    *_tool("ocr", "OCR", "ocr", "vision", ("rapidocr", "onnxruntime")),
    *_tool("classification", "Classification", "look", "vision", _TORCH),
    *_tool("image_to_canny", "ImageToCanny", "look", "vision", ("cv2",)),
    *_tool("image_description", "ImageDescription", "look", "vision", _TORCH, _LOOK),
    *_tool("vqa", "VQA", "look", "vision", _TORCH, _LOOK),
    *_tool("speech_to_text", "SpeechToText", "speech", "speech", (*_TORCH, "av")),
    *_tool("text_to_speech", "TextToSpeech", "speech", "speech", ("piper",), "real, in English"),
    *_tool("text_to_image", "TextToImage", "draw", "imagegen", (*_TORCH, "diffusers"), _DRAW),
    Alias("MagicMaker", "text_to_image", {"model": "magicmaker", "style": "anime", "ratio": "4:3"}),
]
