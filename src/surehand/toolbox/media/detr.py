"""Run the original DETR checkpoints on Transformers' own ResNet.

They name timm's ResNet, which needs torchvision. The two networks differ only in what their weights are called.
The graph is Transformers' own. Folding its normalisations saves about a quarter of the time on one core.
"""

from typing import Any

from ...support.errors import ModelError
from ...support.extras import require

_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


def _renames() -> dict[str, str]:
    names = {r"model\.conv1\.": "model.embedder.embedder.convolution."}
    names[r"model\.bn1\."] = "model.embedder.embedder.normalization."
    parts = {r"downsample\.0": "shortcut.convolution", r"downsample\.1": "shortcut.normalization"}
    for i in range(3):
        parts |= {f"conv{i + 1}": f"layer.{i}.convolution", f"bn{i + 1}": f"layer.{i}.normalization"}
    for stage in range(4):
        for old, new in parts.items():
            names[rf"model\.layer{stage + 1}\.(\d+)\.{old}\."] = rf"model.encoder.stages.{stage}.layers.\1.{new}."
    return names


def build(transformers: Any, model: str) -> Any:
    """The network, made for inference, or None if `model` is any other detector."""
    return (network := load(transformers, model)) and _fold(network)


def load(transformers: Any, model: str) -> Any:
    config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
    depths = _DEPTHS.get(getattr(getattr(config, "backbone_config", None), "backbone", ""))
    if config.model_type != "detr" or not depths or config.dilation:
        return None
    config.backbone_config = transformers.ResNetConfig(depths=depths, out_indices=[1, 2, 3, 4])
    network, report = transformers.DetrForObjectDetection.from_pretrained(
        model, config=config, key_mapping=_renames(), output_loading_info=True
    )
    if report["missing_keys"]:  # they would be left random
        raise ModelError(f"{model} lacks the weights {min(report['missing_keys'])}. Choose another model=.")
    return network


def _fold(network: Any) -> Any:
    """Merge each frozen normalisation into its convolution, which saves two passes over every feature map."""
    torch = require("torch", "vision")
    for layer in list(network.modules()):
        if hasattr(layer, "convolution") and hasattr(layer, "normalization"):
            conv, norm = layer.convolution, layer.normalization
            conv.weight, conv.bias = torch.nn.utils.fuse_conv_bn_weights(
                conv.weight, conv.bias, norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
            )
            layer.normalization = torch.nn.Identity()
    return network.to(memory_format=torch.channels_last)
