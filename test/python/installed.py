"""Checks an installed package as a user would use it, in the current folder: installed.py MODEL.

Every library but glibc's must come from the package, whatever else this machine has.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import om2

HOME = Path(om2.__file__).resolve().parent
GLIBC = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt))\.so.*")


def output_of(*command):
    return subprocess.check_output(command, text=True)


def main(model):
    assert HOME.is_relative_to(Path(sys.prefix).resolve()), HOME
    assert {Path(shutil.which(name)).parent for name in ("atc", "om2")} == {Path(sys.prefix, "bin")}
    for binary in [*HOME.glob("bin/*"), *HOME.rglob("*.so*")]:
        for name, place in re.findall(r"(\S+) => (.*)", output_of("ldd", binary)):
            assert GLIBC.fullmatch(name) or place.startswith(f"{HOME}/"), (binary, name, place)
    assert (HOME / "py.typed").exists() and (HOME / "_native.pyi").exists()
    assert "libglib2.0-0" in (HOME / "licenses/README").read_text()

    # The sample's 1, as a column of ink.
    picture = np.zeros((1, 1, 8, 8), np.float32)
    picture[..., 3:5] = 1
    (scores,) = om2.InferenceSession(model).run(None, {"image": picture})
    assert scores.argmax() == 1, scores

    np.save("picture.npy", picture)
    output_of("atc", f"--model={model}", "--output=digits.om2")
    output_of("om2", "run", "digits.om2", "--input=picture.npy", "--output-dir=out")
    assert np.array_equal(np.load("out/output_0.npy"), scores)

    Path("twice.yaml").write_text(
        "inputs: {x: {type: i64, shape: [1]}}\n"
        "nodes: [{out: y, domain: test, op: Twice, in: [x]}]\noutputs: [y]\n"
    )
    twice = om2.operator("test", "Twice", inputs="x", outputs="y")(lambda x: 2 * x)
    assert om2.InferenceSession("twice.yaml", operators=[twice]).run(None, {"x": [4]}) == [8]
    print(f"om2 {om2.__version__} works in {HOME}")


if __name__ == "__main__":
    main(sys.argv[1])
