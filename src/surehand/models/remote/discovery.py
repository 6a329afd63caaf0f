"""Find out what a server is, which model it should run, and how much context that has."""

import re
from dataclasses import dataclass
from typing import Any

from ...core.model import Model
from ...support.errors import ModelError
from .key import origin
from .transport import Transport

_SWITCH_THINKING = {"llamacpp", "vllm", "lmdeploy"}  # as these servers name themselves in `owned_by`
_NUM_CTX = re.compile(r"^\s*num_ctx\s+(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Server:
    url: str
    name: str
    models: tuple[str, ...]
    context: int
    takes_tools: bool | None = None  # None: it does not say
    ollama: bool = False
    switches_thinking: bool = False  # it takes chat_template_kwargs
    sees_images: bool = False

    @property
    def source(self) -> str:
        """Whose opaque data a reply holds."""
        return f"{origin(self.url)}#{self.name}"


def unknown_model(url: str, name: str, models: tuple[str, ...]) -> ModelError:
    cause = f"has no model {name!r}" if name else "needs a model's name"
    if not models:
        return ModelError(f"{url} {cause} and lists none: load a model there, and write {url}#NAME.")
    return ModelError(f"{url} {cause}: write {url}#NAME with one of {', '.join(models[:40])}.")


def _entries(listing: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The models of a listing, by name."""
    entries = {}
    for entry in listing.get("data") or ():
        if isinstance(entry, dict) and "id" in entry:
            entries[str(entry["id"])] = entry
    return entries


async def wrong_path(transport: Transport) -> ModelError:
    """The error for a URL that has no API, with the right URL if a usual one answers."""
    host = "/".join(transport.url.split("/")[:3])
    for url in dict.fromkeys((f"{transport.url}/v1", f"{host}/v1")):
        if url == transport.url:
            continue
        listing = await transport.probe(f"{url}/models")
        if "data" in listing:
            models = ", ".join(_entries(listing)) or "no model"
            return ModelError(f"{transport.url} is the wrong path: use {url}, which has {models}.")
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
    entry = entries.get(name) or entries.get(f"{name}:latest", {})
    owners = {listed.get("owned_by") for listed in entries.values()}

    if "llamacpp" in owners and not entry:
        aliases = entries[models[0]].get("aliases", ())
        if name not in aliases:
            raise unknown_model(transport.url, name, models)  # llama-server would answer with whatever it has
    if owners & {"openai", "system"}:
        return Server(transport.url, name, models, context or 65536, takes_tools=True, sees_images=True)
    if "version" in await transport.probe(f"{transport.root}/api/version"):
        return await _discover_ollama(transport, name, models, context)

    props = await transport.probe(f"{transport.root}/props")
    stated_context = props.get("default_generation_settings", {}).get("n_ctx") or entry.get("max_model_len")
    return Server(
        transport.url,
        name,
        models,
        context or stated_context or Model.context,
        takes_tools=props.get("chat_template_caps", {}).get("supports_tool_calls"),
        switches_thinking=bool(owners & _SWITCH_THINKING),
        sees_images=bool(props.get("modalities", {}).get("vision")),
    )


async def _discover_ollama(transport: Transport, name: str, models: tuple[str, ...], context: int | None) -> Server:
    shown = await transport.probe(f"{transport.root}/api/show", {"model": name})
    if not shown:
        raise unknown_model(transport.url, name, models)
    has_template = shown.get("template") != "{{ .Prompt }}" or "RENDERER" in shown.get("modelfile", "")
    if not has_template:
        raise ModelError(
            f"Ollama has no chat template for {name!r}, and would drop the tools and the history: "
            "give its Modelfile a TEMPLATE, or pass the GGUF file itself as the model."
        )
    trained_contexts = [size for key, size in shown.get("model_info", {}).items() if key.endswith(".context_length")]
    capabilities = shown.get("capabilities", ["tools"])
    context = context or await _ollama_context(transport, name, shown)
    return Server(
        transport.url,
        name,
        models,
        min([context, *trained_contexts]),
        takes_tools="tools" in capabilities,
        ollama=True,
        sees_images="vision" in capabilities,
    )


async def _ollama_context(transport: Transport, name: str, shown: dict[str, Any]) -> int:
    """The Modelfile's, or that of the loaded model, since any other makes Ollama load it again.

    A loaded model's may be only Ollama's default of 4096, which is too small for tools.
    """
    stated = _NUM_CTX.search(shown.get("parameters") or "")
    if stated and int(stated[1]):
        return int(stated[1])
    running = await transport.probe(f"{transport.root}/api/ps")
    loaded = [model for model in running.get("models") or () if model.get("name") in (name, f"{name}:latest")]
    return max([Model.context, *(model.get("context_length") or 0 for model in loaded)])
