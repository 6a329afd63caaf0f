"""Time a warm 512-pixel picture through `text_to_image`, from the call to the saved PNG.

    python benchmarks/drawing.py [--device cuda] [--rounds 21] [--model NAME | --random]

`--random` downloads nothing. It writes the default model's architecture at full size with random weights (5.5 GB, in a
temporary folder), which takes the same arithmetic and draws noise.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from surehand import load_tool
from surehand.toolbox.media.runtimes import library, torch_device


def write_random_painter(folder):
    """Stable Diffusion 1.5's networks and safety filter, with the guidance input of a latent consistency model."""
    transformers, diffusers = library("transformers", "imagegen"), library("diffusers", "imagegen")
    from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker

    def layers(count, width):
        sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_attention_heads": width // 64}
        return sizes | {"num_hidden_layers": count}

    transformers.set_seed(0)
    letters = [chr(code) for code in range(33, 127)]  # any prompt is padded to 77 tokens
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters, *(letter + "</w>" for letter in letters)]
    text = layers(12, 768) | {"vocab_size": 49408, "bos_token_id": 0, "eos_token_id": 1}
    vision = layers(24, 1024) | {"image_size": 224, "patch_size": 14}
    networks = {
        "unet": diffusers.UNet2DConditionModel(
            block_out_channels=(320, 640, 1280, 1280), cross_attention_dim=768, time_cond_proj_dim=256
        ),
        "vae": diffusers.AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=(128, 256, 512, 512),
            layers_per_block=2,
            sample_size=512,
        ),
        "text_encoder": transformers.CLIPTextModel(transformers.CLIPTextConfig(**text)),
        "safety_checker": StableDiffusionSafetyChecker(
            transformers.CLIPConfig(text_config=text, vision_config=vision, projection_dim=768)
        ),
    }
    for name, network in networks.items():
        print(f"{name}: {network.num_parameters():,} random weights")
    diffusers.LatentConsistencyModelPipeline(
        **networks,
        tokenizer=transformers.CLIPTokenizer({token: i for i, token in enumerate(tokens)}, [], model_max_length=77),
        scheduler=diffusers.LCMScheduler(),
        feature_extractor=transformers.CLIPImageProcessor(),
    ).save_pretrained(folder)
    return folder


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rounds", type=int, default=21)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", default="", help="default: the tool's own")
    source.add_argument("--random", action="store_true", help="the default architecture, with random weights")
    args = parser.parse_args()
    device, torch = torch_device(args.device, "imagegen"), library("torch", "imagegen")
    model = write_random_painter(scratch / "painter") if args.random else args.model
    draw, times = load_tool("text_to_image", model=model, device=device), []
    for _ in range(1 + args.rounds):
        started = time.perf_counter()
        picture = draw("a red fox in the snow")
        size = picture.path.stat().st_size
        times.append(time.perf_counter() - started)

    (first, *warm), pixels, on_gpu = times, picture.to_pil(), device.startswith("cuda")
    if all(low == high for low, high in pixels.getextrema()):
        raise SystemExit("The picture is blank, so its time says nothing.")
    hardware = torch.cuda.get_device_name(device) if on_gpu else f"{device}, {torch.get_num_threads()} threads"
    print(f"\n{hardware}, PyTorch {torch.__version__}, Diffusers {library('diffusers', 'imagegen').__version__}")
    print(f"{pixels.width} x {pixels.height} pixels, {size // 1000} kB. First call, with loading: {first:.1f} s")
    print(f"Warm: median {statistics.median(warm):.3f} s of {len(warm)} calls, {min(warm):.3f} to {max(warm):.3f}")
    if on_gpu:
        print(f"Peak GPU memory in tensors: {torch.cuda.max_memory_allocated(device) / 1e9:.1f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SUREHAND_FILES"]:
        main(Path(os.environ["SUREHAND_FILES"]))
