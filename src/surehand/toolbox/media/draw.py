"""Draw a picture from words: with a local diffusion model, an OpenAI-compatible images API, or MagicMaker."""

import base64
import math
import os
import re
import threading
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from ...core.context import Context
from ...core.media import Image
from ...core.tools import tool
from ...support.errors import ToolError, UsageError, suggest
from ...support.extras import require
from .pool import POOL, TIMEOUT
from .runtimes import library, locate, torch_device, weight_bytes
from .server import Server, dig, is_url, refuse_unused

PAINTER = "SimianLuo/LCM_Dreamshaper_v7"
SIZE = 512
STEPS = 4
MAGICMAKER = "https://magicmaker.openxlab.org.cn/gw/edit-anything/api/v1/bff/sd/generate"
Style = Literal["anime", "chinese_traditional", "realistic", "oil_painting", "blind_box"]
Ratio = Literal["16:9", "4:3", "3:2", "1:1", "2:3", "3:4", "9:16"]
STYLES = {  # MagicMaker's name, and the words for any other model
    "anime": ("dongman", "anime illustration, cel shading, clean line art"),
    "chinese_traditional": ("guofeng", "traditional Chinese ink wash painting on rice paper"),
    "realistic": ("xieshi", "realistic photograph, natural light, sharp focus"),
    "oil_painting": ("youhua", "oil painting on canvas, visible brush strokes"),
    "blind_box": ("manghe", "cute chibi blind-box vinyl toy, 3D render, studio light"),
}


def _style(name: Any) -> str:
    names = {alias: style for style, (pinyin, _) in STYLES.items() for alias in (style, pinyin)}
    if (found := names.get(re.sub(r"[\s-]+", "_", str(name).strip().lower()))) is None:
        raise UsageError(f"There is no style {name!r}. {suggest(str(name), names)}")
    return found


def _shape(ratio: str) -> tuple[int, int]:
    if ratio not in get_args(Ratio):
        raise UsageError(f"There is no ratio {ratio!r}. Choose from: {', '.join(get_args(Ratio))}.")
    width, height = map(int, ratio.split(":"))
    return width, height


def make_text_to_image(
    model: str = "",
    device: str = "auto",
    style: str = "realistic",
    ratio: Ratio = "1:1",
    size: int = SIZE,
    steps: int = STEPS,
    guidance: float | None = None,
    seed: int | None = None,
    api_key: str = "",
    magicmaker_url: str = MAGICMAKER,
) -> Callable[..., Image]:
    """`model` is a Diffusers repository or folder, the URL of an images API, or "magicmaker"."""
    model = locate(model or os.environ.get("SUREHAND_IMAGE_MODEL") or PAINTER)
    api = Server(model, api_key, "SUREHAND_IMAGE_KEY") if is_url(model) else None
    spends, magic, usual = bool(api and not api.local), model.lower() == "magicmaker", _style(style)
    words = "Chinese keywords, separated by commas." if magic else "What the picture shows, in English."
    _shape(ratio)
    refuse_unused("the model is not the URL of an images API", api_key=bool(api_key and not api))
    refuse_unused('the model is not "magicmaker"', magicmaker_url=magicmaker_url != MAGICMAKER and not magic)
    if api or magic:
        refuse_unused(
            "a service draws the picture",
            device=device not in ("auto", "cpu"),
            size=size != SIZE,
            steps=steps != STEPS,
            guidance=guidance is not None,
            seed=seed is not None,
        )

    @tool(effects="write" if spends else "idempotent", approval=spends or None, timeout=TIMEOUT)
    def text_to_image(
        prompt: Annotated[str, Field(min_length=1, description=words)],
        style: Annotated[Style, BeforeValidator(_style)] = usual,  # type: ignore[assignment]
        ratio: Ratio = ratio,
        context: Context | None = None,
    ) -> Image:
        """Draw a new picture from a description."""
        (pinyin, look), shape = STYLES[_style(style)], _shape(ratio)
        if not prompt.strip() or len(prompt) > 2000:
            raise ToolError("Describe the picture, in at most 2,000 characters.")
        if magic:
            picture = _magicmaker(Server(magicmaker_url), prompt, pinyin, ratio)
        elif api:
            picture = _images_api(api, f"{look}, {prompt}", shape)
        elif model == PAINTER and re.search("[\u4e00-\u9fff]", prompt):
            raise ToolError("This model reads only English. Translate the prompt and call again.")
        else:
            unit = max(8, round(size / math.sqrt(shape[0] * shape[1]) / 8) * 8)
            options = {"width": shape[0] * unit, "height": shape[1] * unit, "num_inference_steps": steps}
            stop = (context or Context()).cancelled
            picture = _diffuse(model, device, {"prompt": f"{look}, {prompt}", **options}, guidance, seed, stop)
        return Image(picture, name="drawing.png")

    return text_to_image


def _diffuse(
    model: str, device: str, options: dict[str, Any], guidance: float | None, seed: int | None, stop: threading.Event
) -> Any:
    device = torch_device(device, "imagegen")
    torch = require("torch", "imagegen")

    def load() -> tuple[Any, int]:
        library("transformers", "imagegen")
        dtype = torch.float32 if device == "cpu" else torch.float16
        made = library("diffusers", "imagegen").DiffusionPipeline.from_pretrained(model, dtype=dtype).to(device)
        return made, weight_bytes(*made.components.values())

    def after_step(*arguments: Any) -> Any:
        if stop.is_set():
            raise ToolError("The drawing was cancelled.")
        return arguments[-1]

    with POOL.use("diffusion", model, device, load) as paint:
        if guidance is None:  # a consistency model has guidance built in, and a turbo model takes none
            guidance = 8.0 if "LatentConsistency" in type(paint).__name__ else 0.0
        generator = None if seed is None else torch.Generator().manual_seed(seed)
        result = paint(**options, guidance_scale=guidance, generator=generator, callback_on_step_end=after_step)
    if any(getattr(result, "nsfw_content_detected", None) or ()):
        raise ToolError("The model's safety filter withheld the picture. Describe it another way.")
    return result.images[0]


def _images_api(server: Server, prompt: str, shape: tuple[int, int]) -> Any:
    """The API has three sizes, so the picture is cropped to the ratio."""
    long = 1792 if server.name == "dall-e-3" else 1536
    size = "1024x1024" if shape[0] == shape[1] else f"{long}x1024" if shape[0] > shape[1] else f"1024x{long}"
    body = {"prompt": prompt, "n": 1, "size": size} | ({"model": server.name} if server.name else {})
    reply = server.send("/images/generations", body)
    picture = _received(server, reply, "data", 0, "b64_json" if dig(reply, "data", 0, "b64_json") else "url")
    unit = min(picture.width // shape[0], picture.height // shape[1])
    left, top = (picture.width - shape[0] * unit) // 2, (picture.height - shape[1] * unit) // 2
    return picture.crop((left, top, left + shape[0] * unit, top + shape[1] * unit))


def _magicmaker(server: Server, prompt: str, style: str, ratio: str) -> Any:
    body = {"official": True, "prompt": prompt, "style": style, "poseT": False, "aspectRatio": ratio}
    return _received(server, server.send("", body), "data", "imgUrl")


def _received(server: Server, reply: Any, *path: str | int) -> Any:
    """A URL or base64, and never a path on this computer."""
    found = server.text(reply, *path)
    try:
        source = found if is_url(found) else base64.b64decode(found.rpartition(",")[2])
        return Image(source, name="the reply").to_pil()
    except ValueError as error:
        raise ToolError(f"{server.url} sent no usable picture ({str(error).split('. ')[0]}). Tell the user.") from error
