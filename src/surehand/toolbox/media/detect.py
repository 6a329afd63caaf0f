"""Find objects in a picture: the common ones, those that a phrase names, and their outlines."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from ...core.media import Image
from ...core.tools import tool
from ...support.errors import ToolError
from ...support.extras import require
from . import detr
from .boxes import Box, Detections, draw, read_boxes
from .pool import POOL, TIMEOUT
from .runtimes import library, locate, pipeline, torch_device, weight_bytes

FINDER = "google/owlvit-base-patch32"
MAX_FOUND = 20
Phrase = Annotated[str, Field(min_length=1, description="The object, in a few English words.")]


def make_object_detection(
    model: str = "facebook/detr-resnet-50", device: str = "auto", threshold: float = 0.8
) -> Callable[..., Detections]:
    @tool(effects="read", timeout=TIMEOUT)
    def object_detection(image: Image) -> Detections:
        """Detect the objects in a picture, and draw a box around each."""
        picture = _open(image)
        with pipeline("object-detection", model, device, build=detr.build) as detect:
            found = detect(picture, threshold=threshold)
        return draw(image, picture, read_boxes(found, picture.size))

    return object_detection


def make_text_to_bbox(model: str = FINDER, device: str = "auto", threshold: float = 0.1) -> Callable[..., Detections]:
    @tool(effects="read", timeout=TIMEOUT)
    def text_to_bbox(image: Image, text: Phrase) -> Detections:
        """Find where one named object is in a picture."""
        picture = _open(image)
        return draw(image, picture, _find(picture, text, model, device, threshold))

    return text_to_bbox


def make_segment_object(
    model: str = "facebook/sam-vit-base", device: str = "auto", finder: str = FINDER, threshold: float = 0.1
) -> Callable[..., Detections]:
    @tool(effects="read", timeout=TIMEOUT)
    def segment_object(image: Image, text: Phrase) -> Detections:
        """Segment one named object in a picture, and colour its exact shape."""
        picture = _open(image)
        boxes = _find(picture, text, finder, device, threshold)
        masks = _masks(picture, boxes, locate(model), torch_device(device, "vision")) if boxes else []
        return draw(image, picture, boxes, masks)

    return segment_object


def _open(image: Image) -> Any:
    picture = image.to_pil()
    if min(picture.size) < max(8, max(picture.size) / 40):
        raise ToolError(f"{image.name} is too small or narrow ({picture.width} x {picture.height}). Use another.")
    return picture


def _find(picture: Any, text: str, model: str, device: str, threshold: float) -> tuple[Box, ...]:
    text = " ".join(text.split())
    with pipeline("zero-shot-object-detection", model, device) as find:
        if not text or len(find.tokenizer(text, verbose=False).input_ids) > find.tokenizer.model_max_length:
            raise ToolError("Name the object in a few English words.")
        found = find(picture, candidate_labels=[text], threshold=threshold)
    boxes = read_boxes(found, picture.size)[:MAX_FOUND]
    return tuple(box for box in boxes if box.score >= boxes[0].score / 2)  # the rest are mostly its parts


def _masks(picture: Any, boxes: tuple[Box, ...], model: str, device: str) -> list[Any]:
    """The mask pipeline takes no boxes, so this calls the network."""
    transformers = library("transformers", "vision")
    torch = require("torch", "vision")

    def load() -> tuple[Any, int]:
        network = transformers.SamModel.from_pretrained(model).to(device)
        return (network, transformers.SamProcessor.from_pretrained(model)), weight_bytes(network)

    with POOL.use("segment", model, device, load) as (network, processor), torch.inference_mode():
        inputs = processor(picture, input_boxes=[[list(box.box) for box in boxes]], return_tensors="pt")
        pixels, corners = (inputs[key].to(device, network.dtype) for key in ("pixel_values", "input_boxes"))
        small = network(pixels, input_boxes=corners, multimask_output=False).pred_masks.cpu()
        sizes = inputs["original_sizes"], inputs["reshaped_input_sizes"]
        return [processor.post_process_masks(one, *sizes)[0][0, 0].numpy() for one in small.split(1, dim=1)]
