"""Find out what a server is, which model it should run, and how much context that has."""

from dataclasses import dataclass
from typing import Any

from ...core.model import Model
from ...support.errors import ModelError
from .transport import Transport


@dataclass(frozen=True)
class Server:
    name: str
    models: tuple[str, ...]
    context: int
    takes_tools: bool | None = None  # None: it does not say
    ollama: bool = False
    switches_thinking: bool = False  # it takes chat_template_kwargs
    sees_images: bool = False


def unknown_model(url: str, name: str, models: tuple[str, ...]) -> ModelError:
    cause = f"has no model {name!r}" if name else "needs a model's name"
    if not models:
        return ModelError(f"{url} {cause} and lists none: load a model there, and write {url}#NAME.")
    return ModelError(f"{url} {cause}: write {url}#NAME with one of {', '.join(models[:40])}.")


def _entries(listing: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {str(entry["id"]): entry for entry in listing.get("data") or () if isinstance(entry, dict) and "id" in entry}


async def wrong_path(transport: Transport) -> ModelError:
    origin = "/".join(transport.url.split("/")[:3])
    for url in dict.fromkeys((f"{transport.url}/v1", f"{origin}/v1")):
        if url != transport.url and "data" in (listing := await transport.probe(f"{url}/models")):
            return ModelError(
                f"{transport.url} is the wrong path: use {url}, which has {', '.join(_entries(listing)) or 'no model'}."
            )
    return ModelError(
        f"{transport.url} is no OpenAI-compatible API: check the port and the path, which usually ends in /v1."
    )


async def discover(transport: Transport, name: str, context: int | None) -> Server:
    listing = await transport.probe(f"{transport.url}/models")
    entries = _entries(listing)
    models = tuple(entries)
    if not name:
        if "data" not in listing:
            raise await wrong_path(transport)
        if len(models) != 1:
            raise unknown_model(transport.url, name, models)
        [name] = models
    entry = entries.get(name) or entries.get(f"{name}:latest") or {}
    owners = {entry.get("owned_by") for entry in entries.values()}

    if "llamacpp" in owners and not entry and name not in entries[models[0]].get("aliases", ()):
        raise unknown_model(transport.url, name, models)  # llama-server would answer with whatever it has
    if "openai" in owners or "system" in owners:
        return Server(name, models, context or 65536, True, sees_images=True)
    if "version" in await transport.probe(f"{transport.root}/api/version"):
        if not (shown := await transport.probe(f"{transport.root}/api/show", {"model": name})):
            raise unknown_model(transport.url, name, models)
        if shown.get("template") == "{{ .Prompt }}" and "RENDERER" not in shown.get("modelfile", ""):
            raise ModelError(
                f"Ollama has no chat template for {name!r}, and would drop the tools and the history: "
                "give its Modelfile a TEMPLATE, or pass the GGUF file itself as the model."
            )
        trained = [size for key, size in shown.get("model_info", {}).items() if key.endswith(".context_length")]
        return Server(
            name,
            models,
            min([context or Model.context, *trained]),
            "tools" in shown.get("capabilities", ["tools"]),
            ollama=True,
            sees_images="vision" in shown.get("capabilities", ()),
        )
    props = await transport.probe(f"{transport.root}/props")
    size = props.get("default_generation_settings", {}).get("n_ctx") or entry.get("max_model_len")
    takes_tools = props.get("chat_template_caps", {}).get("supports_tool_calls")
    return Server(
        name,
        models,
        context or size or Model.context,
        takes_tools,
        switches_thinking=bool(owners & {"llamacpp", "vllm", "lmdeploy"}),
        sees_images=bool(props.get("modalities", {}).get("vision")),
    )
