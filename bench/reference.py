"""Writes a test case's data sets, with ONNX Runtime's results as the expected outputs."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import numpy_helper

Feed = dict[str, np.ndarray]


class Reference:
    def __init__(self, case: Path) -> None:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.session = ort.InferenceSession(case / "model.onnx", options)
        self.case = case
        self.input_names = [value.name for value in self.session.get_inputs()]
        self.output_names = [value.name for value in self.session.get_outputs()]
        self.count = 0

    def record(self, feed: Feed) -> Feed:
        """Writes the next data set and returns its outputs. Takes from `feed` what it needs."""
        inputs = {name: feed[name] for name in self.input_names}
        outputs = dict(zip(self.output_names, self.session.run(None, inputs), strict=True))
        data = self.case / f"test_data_set_{self.count}"
        data.mkdir()
        for kind, tensors in (("input", inputs), ("output", outputs)):
            for index, (name, array) in enumerate(tensors.items()):
                onnx.save_tensor(numpy_helper.from_array(array, name), data / f"{kind}_{index}.pb")
        self.count += 1
        return outputs


def picture(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Smooth like a photograph: pooling would average white noise away and hide errors."""
    pixels = rng.standard_normal(shape).cumsum(2).cumsum(3)
    return np.asarray(pixels / pixels.std(), np.float32)


def sentences(rng: np.random.Generator, batch: int, length: int) -> Feed:
    """A BERT's inputs. Each sentence has more padding than the one before."""
    lengths = length - np.arange(batch) * length // (2 * batch)
    mask = (np.arange(length) < lengths[:, None]).astype(np.int64)
    return {
        "input_ids": rng.integers(1000, 30000, size=mask.shape) * mask,
        "attention_mask": mask,
        "token_type_ids": np.zeros_like(mask),
    }
