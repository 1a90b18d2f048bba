"""Downloads a pretrained model from the Hugging Face Hub and writes it as an ONNX test case.

Usage: export_pretrained.py FOLDER      (the folder's name chooses the model)

Models are taken as published, or as their usual exporter writes them with dynamic axes. Each gets
data sets of several sizes, and the side files that the samples need.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download
from optimum.exporters.onnx import main_export
from reference import Feed, Reference, picture, sentences
from speak import phoneme_ids, voice_inputs
from transformers import AutoTokenizer, WhisperFeatureExtractor

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WHISPER = "openai/whisper-tiny"
TEXT = (
    "A compiler reads a program and writes another that does the same, only sooner. This one reads "
    "neural networks, and what it writes is plain C, which any machine can build and run."
)

rng = np.random.default_rng(0)


def export_with_optimum(repository: str, task: str, files: dict[str, Path]) -> None:
    """`files` says where to put each of the exporter's files that we keep."""
    with tempfile.TemporaryDirectory() as scratch:
        main_export(repository, scratch, task=task, do_validation=False)
        for name, destination in files.items():
            destination.parent.mkdir(exist_ok=True)
            shutil.move(Path(scratch, name), destination)


def as_past(outputs: Feed) -> Feed:
    return {name.replace("present", "past_key_values"): value for name, value in outputs.items()}


def empty_past(model: Reference, batch: int, heads: int) -> Feed:
    names = (name for name in model.input_names if name.startswith("past_key_values"))
    return {name: np.zeros((batch, heads, 0, 64), np.float32) for name in names}


def minilm(case: Path) -> None:
    published = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    shutil.copyfile(published, case / "model.onnx")
    model = Reference(case)
    for batch in (1, 8):
        for length in (7, 128, 500):
            model.record(sentences(rng, batch, length))


def resnet50(case: Path) -> None:
    torch.onnx.export(
        timm.create_model("resnet50.a1_in1k", pretrained=True).eval(),
        (torch.zeros(1, 3, 224, 224),),
        case / "model.onnx",
        input_names=["pixels"],
        output_names=["logits"],
        dynamic_axes={"pixels": {0: "batch", 2: "height", 3: "width"}, "logits": {0: "batch"}},
        dynamo=False,
    )
    classes = timm.data.ImageNetInfo()
    labels = map(classes.index_to_description, range(classes.num_classes()))
    (case / "labels.txt").write_text("".join(f"{label}\n" for label in labels))
    model = Reference(case)
    for batch, height, width in ((1, 224, 224), (8, 224, 224), (3, 161, 289)):
        model.record({"pixels": picture(rng, batch, 3, height, width)})


def detr(case: Path) -> None:
    files = {"model.onnx": case / "model.onnx"}
    export_with_optimum("facebook/detr-resnet-50", "object-detection", files)
    model = Reference(case)
    for batch, height, width in ((1, 224, 224), (1, 480, 640), (2, 333, 251)):
        mask = np.ones((batch, height, width), np.int64)
        model.record({"pixel_values": picture(rng, batch, 3, height, width), "pixel_mask": mask})


def distilgpt2(case: Path) -> None:
    repository = "distilbert/distilgpt2"
    files = {name: case / name for name in ("model.onnx", "vocab.json", "merges.txt")}
    export_with_optimum(repository, "text-generation-with-past", files)
    tokens = np.array(AutoTokenizer.from_pretrained(repository).encode(TEXT))
    model = Reference(case)
    # A prompt on an empty cache, and then steps that each extend the cache of the one before.
    for batch, steps in ((1, (9, 1, 20, 1)), (2, (1, 3))):
        past, start = empty_past(model, batch, heads=12), 0
        for end in np.cumsum(steps):
            positions = np.tile(np.arange(start, end), (batch, 1))
            step = {
                "input_ids": tokens[positions + np.arange(batch)[:, None]],
                "position_ids": positions,
                "attention_mask": np.ones((batch, end), np.int64),
            }
            past, start = as_past(model.record(step | past)), end


def spectrograms(batch: int) -> np.ndarray:
    """Of rising tones in noise, each a few seconds longer than the one before."""
    extractor = WhisperFeatureExtractor.from_pretrained(WHISPER)
    rate = extractor.sampling_rate
    times = (np.arange(4 * (clip + 1) * rate) / rate for clip in range(batch))
    clips = [0.3 * np.sin(900 * t * (1 + t)) + rng.normal(0, 0.02, t.size) for t in times]
    return np.asarray(extractor(clips, sampling_rate=rate).input_features, np.float32)


def whisper(folder: Path) -> None:
    # The merged decoder holds the first step and the later ones as the branches of an If.
    parts = {"encoder": "encoder_model", "decoder": "decoder_model"}
    parts["merged_decoder"] = "decoder_model_merged"
    cases = {part: folder / f"whisper-{part}" for part in parts}
    files = {f"{parts[part]}.onnx": case / "model.onnx" for part, case in cases.items()}
    export_with_optimum(WHISPER, "automatic-speech-recognition-with-past", files)
    encoder, decoder, merged = map(Reference, cases.values())
    tokens = np.array(AutoTokenizer.from_pretrained(WHISPER).encode(TEXT))
    for batch, length in ((1, 4), (2, 1), (3, 17)):
        heard = encoder.record({"input_features": spectrograms(batch)})["last_hidden_state"]
        first = {"input_ids": np.tile(tokens[:length], (batch, 1)), "encoder_hidden_states": heard}
        decoder.record(first)
        first |= {"use_cache_branch": np.array([False]), "cache_position": np.arange(length)}
        past = as_past(merged.record(first | empty_past(merged, batch, heads=6)))
        step = {
            "input_ids": np.full((batch, 1), tokens[length]),
            "use_cache_branch": np.array([True]),
            "cache_position": np.array([length]),
        }
        merged.record(first | step | past)


def piper(case: Path) -> None:
    for remote, local in ((VOICE, "model.onnx"), (f"{VOICE}.json", "voice.json")):
        shutil.copyfile(hf_hub_download("rhasspy/piper-voices", remote), case / local)
    model = Reference(case)
    for text in ("Hello.", "The model compiles as it was exported.", TEXT):
        ids = phoneme_ids(case / "voice.json", text)
        model.record(voice_inputs(ids, noise=0, length=1, duration_noise=0))


EXPORTERS: dict[str, Callable[[Path], None]] = {
    exporter.__name__: exporter for exporter in (minilm, resnet50, detr, distilgpt2, whisper, piper)
}


def main() -> None:
    if len(sys.argv) != 2 or (folder := Path(sys.argv[1])).name not in EXPORTERS:
        sys.exit(f"{__doc__}\nThe models are {', '.join(EXPORTERS)}.")
    folder.mkdir(parents=True)
    EXPORTERS[folder.name](folder)


if __name__ == "__main__":
    main()
