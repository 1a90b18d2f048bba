"""Compiles MODEL.yaml to a MODEL.om2 that can be checked in: keep_package.py ATC MODEL.yaml

The generated C, which is most of a small package and which the runtime does not use, is left out.
"""

import json
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

atc, model = sys.argv[1:]
path = Path(model).with_suffix(".om2")
subprocess.run([atc, f"--model={model}", f"--output={path}", "--soc_version=x86-64"], check=True)

with zipfile.ZipFile(path) as whole:
    entries = {e: whole.read(e) for e in whole.infolist() if "/src/" not in e.filename}
original = path.read_bytes()
with zipfile.ZipFile(path, "w") as small:
    for entry, contents in entries.items():
        # The local header's extra field is what aligns the weights.
        name_size, extra_size = struct.unpack_from("<HH", original, entry.header_offset + 26)
        entry.extra = original[entry.header_offset + 30 + name_size :][:extra_size]
        if entry.filename == "manifest.json":
            manifest = json.loads(contents)
            kept = {k: v for k, v in manifest["checksums"].items() if "/src/" not in k}
            small.writestr(entry, json.dumps(manifest | {"checksums": kept}, indent=1))
        else:
            small.writestr(entry, contents)
