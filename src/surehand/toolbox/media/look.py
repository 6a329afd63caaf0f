"""Tell what a picture shows."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from ...core.media import Image
from ...core.tools import tool
from ...support.errors import ToolError, UsageError
from ...support.extras import require
from .pool import TIMEOUT
from .runtimes import pipeline
from .server import Server, is_url, refuse_unused

LOOKER = "HuggingFaceTB/SmolVLM-256M-Instruct"


def make_classification(model: str = "google/vit-base-patch16-224", device: str = "auto") -> Callable[..., str]:
    @tool(effects="read", timeout=TIMEOUT)
    def classification(image: Image) -> str:
        """Classify the main subject of a picture, such as a breed, a species or a kind of thing."""
        picture = image.to_pil(1024)
        with pipeline("image-classification", model, device) as classify:
            best, *others = classify(picture, top_k=3)
        likely = [best, *(item for item in others if item["score"] >= 0.05)]
        return "\n".join(f"{item['label'].partition(',')[0]}, score {item['score'] * 100:.0f}" for item in likely)

    return classification


def make_image_to_canny(
    model: None = None, device: str = "auto", low: int = 100, high: int = 200
) -> Callable[..., Image]:
    if model is not None:
        raise UsageError("image_to_canny uses no model. Leave model= out.")
    if device not in ("auto", "cpu"):
        raise UsageError("image_to_canny runs on the CPU. Leave device= out.")

    @tool(effects="read")
    def image_to_canny(image: Image) -> Image:
        """Make a line drawing of the edges in a picture."""
        edges = require("cv2", "vision").Canny(np.asarray(image.to_pil()), low, high)
        return Image(edges, name=f"{Path(image.name).stem}-edges.png")

    return image_to_canny


def make_image_description(model: str = "", device: str = "auto", api_key: str = "") -> Callable[..., str]:
    _check_options(model, device, api_key)

    @tool(effects="read", timeout=TIMEOUT)
    def image_description(image: Image) -> str:
        """Describe the scene in a picture."""
        return _ask(image, "Describe this image in one or two sentences.", model, device, api_key)

    return image_description


def make_vqa(model: str = "", device: str = "auto", api_key: str = "") -> Callable[..., str]:
    _check_options(model, device, api_key)

    @tool(effects="read", timeout=TIMEOUT)
    def vqa(image: Image, question: Annotated[str, Field(min_length=1, description="In English.")]) -> str:
        """Answer a question about a picture."""
        return _ask(image, question, model, device, api_key)

    return vqa


def _check_options(model: str, device: str, key: str) -> None:
    if is_url(model or os.environ.get("SUREHAND_VISION_MODEL")):
        refuse_unused("the model runs on a server", device=device not in ("auto", "cpu"))
    else:
        refuse_unused("the model is not a server's URL", api_key=bool(key))


def _ask(image: Image, question: str, model: str, device: str, key: str) -> str:
    if not question.strip() or len(question) > 2000:
        raise ToolError("Ask one short question, of at most 2,000 characters.")
    model = model or os.environ.get("SUREHAND_VISION_MODEL") or LOOKER
    if is_url(model):
        return _ask_server(Server(model, key, "SUREHAND_VISION_KEY"), image, question)
    picture = image.to_pil(1024)
    with pipeline("image-text-to-text", model, device) as look:
        for token in look.processor.tokenizer.get_added_vocab():  # "<image>" in a question stays text
            question = question.replace(token, f"{token[0]} {token[1:]}") if token.startswith("<") else question
        if look.device.type == "cpu" and hasattr(look.processor.image_processor, "do_image_splitting"):
            look.processor.image_processor.do_image_splitting = False  # one view of the picture, in place of 17
        content = [{"type": "image", "image": picture}, {"type": "text", "text": question}]
        replies = look(text=[{"role": "user", "content": content}], max_new_tokens=120, return_full_text=False)
    return str(replies[0]["generated_text"]).strip()


def _ask_server(server: Server, image: Image, question: str) -> str:
    content = [{"type": "image_url", "image_url": {"url": image.data_url()}}, {"type": "text", "text": question}]
    body = {"model": server.name or server.only_model(), "messages": [{"role": "user", "content": content}]}
    answer = server.text(server.send("/chat/completions", body), "choices", 0, "message", "content")
    return answer.rpartition("</think>")[2].strip()
