"""Warm detection and transcription against the plain Transformers pipelines, on the same input and weights.

    python benchmarks/media.py [--image PHOTO] [--audio RECORDING] [--rounds 7] [--device cpu] [--draw]

Our times include reading the file, and drawing and saving the boxes. The plain pipeline is handed decoded samples,
since it needs the ffmpeg program to read a recording. The contenders take turns, and the table gives medians.
"""

import argparse
import os
import platform
import statistics
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from surehand import Audio, load_tool
from surehand.toolbox.media import detr
from surehand.toolbox.media.runtimes import library

DETECTOR = "facebook/detr-resnet-50"
SPEECH = "The night train to Vienna leaves from platform four at ten past nine. How long does the journey take?"


def race(job, contenders, rounds):
    times = {name: [] for name in contenders}
    for name, run in contenders.items():
        print(f"{job}, {name}: {str(run())[:160]!r}")
    for _ in range(rounds):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - started)
    return [
        f"| {job} | {name} | {statistics.median(t):.2f} | {min(t):.2f} to {max(t):.2f} |" for name, t in times.items()
    ]


def plain_detector(transformers, device):
    try:
        return transformers.pipeline("object-detection", DETECTOR, device=device)
    except ImportError:
        print("Without timm, the plain pipeline gets the same weights on Transformers' own ResNet, as they are.")
        network = detr.load(transformers, DETECTOR)
        return transformers.pipeline("object-detection", network, image_processor=DETECTOR, device=device)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--image", help="default: a photograph from scikit-image")
    parser.add_argument("--audio", help="at most 30 s; default: two sentences spoken by Piper")
    parser.add_argument("--whisper", default="openai/whisper-base")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--draw", action="store_true", help="also time a 512-pixel drawing")
    args = parser.parse_args()
    transformers = library("transformers", "vision")
    transformers.logging.set_verbosity_error()

    image = args.image or str(Path(find_spec("skimage").origin).parent / "data" / "coffee.png")
    ours, plain = load_tool("object_detection", device=args.device), plain_detector(transformers, args.device)
    contenders = {"Surehand": lambda: ours(image), "pipeline": lambda: plain(image, threshold=0.8)}
    rows = race("Detection", contenders, args.rounds)

    audio = Audio(args.audio or load_tool("text_to_speech")(SPEECH))
    samples, listen = audio.to_array(16_000), load_tool("speech_to_text", model=args.whisper, device=args.device)
    whisper = transformers.pipeline("automatic-speech-recognition", args.whisper, device=args.device)
    contenders = {
        "Surehand": lambda: listen(audio.path),
        "pipeline": lambda: whisper(samples)["text"],
        "pipeline, one beam": lambda: whisper(samples, generate_kwargs={"num_beams": 1})["text"],
    }
    rows += race("Transcription", contenders, args.rounds)

    if args.draw:
        draw = load_tool("text_to_image", device=args.device)
        rows += race("Drawing", {"Surehand": lambda: draw("a red fox in the snow")}, args.rounds)
    threads = library("torch", "vision").get_num_threads()
    print(f"\n{platform.machine()}, {threads} threads, {args.device}, Transformers {transformers.__version__}\n")
    print("| Job | With | Seconds | Range |", "|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SUREHAND_FILES"]:
        main()
