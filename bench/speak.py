"""Has a compiled piper voice speak a text into a WAV file, through `om2 run`."""

import argparse
import json
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
from piper.phoneme_ids import phonemes_to_ids
from piper.phonemize_espeak import EspeakPhonemizer
from reference import Feed


def phoneme_ids(settings: Path, text: str) -> list[int]:
    voice = json.loads(settings.read_bytes())
    sentences = EspeakPhonemizer().phonemize(voice["espeak"]["voice"], text)
    phonemes = [phoneme for sentence in sentences for phoneme in (*sentence, " ")][:-1]
    return list(phonemes_to_ids(phonemes, voice["phoneme_id_map"]))


def voice_inputs(ids: list[int], noise: float, length: float, duration_noise: float) -> Feed:
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([noise, length, duration_noise], np.float32),
    }


def run(om2: Path, package: Path, feed: Feed) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        for name, array in feed.items():
            np.save(f"{scratch}/{name}.npy", array)
        inputs = [f"--input={name}={scratch}/{name}.npy" for name in feed]
        command = [str(om2), "run", str(package), *inputs, f"--output-dir={scratch}"]
        if subprocess.run([*command, "--output-format=npy"], stdout=subprocess.DEVNULL).returncode:
            sys.exit(1)
        return np.asarray(np.load(f"{scratch}/output_0.npy"))


def write_wav(path: Path, samples: np.ndarray, rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, samples.size, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    parser.add_argument("settings", type=Path, help="the JSON file published with the voice")
    parser.add_argument("wav", type=Path)
    parser.add_argument("text")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    arguments = parser.parse_args()

    voice = json.loads(arguments.settings.read_bytes())
    scales = (voice["inference"][name] for name in ("noise_scale", "length_scale", "noise_w"))
    feed = voice_inputs(phoneme_ids(arguments.settings, arguments.text), *scales)
    samples = run(arguments.build / "bin" / "om2", arguments.package, feed).ravel()
    rate = voice["audio"]["sample_rate"]
    write_wav(arguments.wav, samples, rate)
    print(f"{arguments.wav}: {samples.size / rate:.1f} seconds of speech")


if __name__ == "__main__":
    main()
