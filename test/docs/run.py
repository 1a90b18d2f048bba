"""Runs every fenced block of README.md and docs/*.md. Arguments pick pages: run.py docs/acl.md

A page runs from top to bottom in a scratch folder that looks like the checkout after `make`, with
atc and om2 on the PATH. The words after a block's opening fence, which readers do not see, say what
is done with it. A block that fits no row fails the test.

    sh                 runs in `bash -e`. Its exported variables and its folder last for the page
    python             runs in one namespace for the page
    LANG file=NAME     is saved before the page starts. Some command must use it
    LANG check=NAME    is a fragment. It is saved as $BLOCK, and the shell function NAME tests it
    sh dry-run         takes minutes or downloads, so its `make` only plans, as `make -n`
    text output        must have been printed by the block before; "..." stands for anything
    text synopsis      is grammar. Its flags must be in its commands' help
    text diagram       is not code

A comment that ends a line with `# prints TEXT` is checked like output. Commands within sentences
are checked like a synopsis, and their make targets must exist.

test/docs/PAGE.sh holds a page's check functions. Its function `prepare` makes the files that the
page takes for granted, such as the reader's model. common.sh has what pages share, and a `sudo`
that keeps to the scratch folder.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import traceback
import types
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("ATC_BUILD", "build")).resolve()
FENCED = re.compile(r"^ *(```+|~~~+)(.*)\n((?s:.*?))^ *\1 *$", re.MULTILINE)
# The programs that read these files without being told their names.
READERS = {"Makefile": "make", "CMakeLists.txt": "cmake"}
# Stops a block that should have been a dry run.
SECONDS_PER_PAGE = "240"


@dataclass
class Block:
    line: int
    words: list[str]
    text: str


def blocks_of(markdown):
    prose = FENCED.sub("```", markdown)
    assert not re.search(r"\n\n( {4}|\t)[^`]|<pre", prose), "put code between fences"
    assert prose.count("```") == len(FENCED.findall(markdown)), "a fence is not closed"
    return [
        Block(markdown.count("\n", 0, m.start()) + 1, m[2].split(), textwrap.dedent(m[3]))
        for m in FENCED.finditer(markdown)
    ]


@functools.cache
def help_of(*command):
    return subprocess.check_output([BUILD / "bin" / command[0], *command[1:], "--help"], text=True)


def check_command(command):
    match command.split():
        case ["make", *words]:
            rules = "".join(p.read_text() for p in [ROOT / "Makefile", *ROOT.glob("make/*.mk")])
            for name in re.findall(r"(?<= )[A-Z_]+(?==)", command):
                assert re.search(rf"\$\((value )?{name}\b", rules), f"make has no variable {name}"
            if words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
                targets = " ".join(re.findall(r"(?m)^([a-z][a-z -]*):", rules)).split()
                assert words[0] in targets, f"no such target: {command}"
            return
        case ["om2", name, *_] if name.isalpha() and name.islower():
            known = help_of("om2", name)
        case ["atc" | "om2" as program, *_]:
            known = help_of(program)
        case _:
            return
    for flag in re.findall(r"--[\w-]+", command):
        assert re.search(rf"{flag}(?![\w-])", known), f"{flag} is not in the help: {command}"


def check_printed(lines, output):
    for line in lines:
        pattern = ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))
        assert re.search(rf"(?<!\S){pattern}(?!\S)", " ".join(output.split())), f"no '{line}'"


class Page:
    """Takes over this process: its folder, its environment and its standard output."""

    def __init__(self, path, scratch):
        self.script = HERE / f"{path.stem}.sh"
        self.scratch = scratch
        self.output = ""
        # multiprocessing looks for a block's functions in __main__.
        self.namespace = sys.modules["__main__"] = types.ModuleType("__main__")
        folder = scratch / "atc"
        folder.mkdir()
        for entry in {*ROOT.iterdir(), ROOT / "build"}:
            (folder / entry.name).symlink_to(BUILD if entry.name == "build" else entry)
        os.chdir(folder)
        os.environ.update(ROOT=str(ROOT), SCRATCH=str(scratch), BLOCK=str(scratch / "block"))
        os.environ["HOME"] = str(scratch)
        os.environ["PATH"] = f"{BUILD}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"

    def shell(self, text):
        scripts = [script for script in (HERE / "common.sh", self.script) if script.exists()]
        sourced = "".join(f'. "$ROOT/test/docs/{script.name}"\n' for script in scripts)
        # -e passes over a failure on the left of &&, so such a line gets a verdict of its own.
        text = re.sub(r"(?m)^([^#\n]* && [^#\n]*[^#\\&|\s])(?=\s+#|$)", r"\1 || exit", text)
        whole = f'{sourced}{text}\nenv -0 >"$SCRATCH/environment"'
        status = subprocess.call(["bash", "-e", "-o", "pipefail", "-c", whole])
        assert status == 0, f"exit status {status}"
        variables = (self.scratch / "environment").read_text().split("\0")[:-1]
        os.environ.clear()
        os.environ.update(variable.split("=", 1) for variable in variables)
        os.chdir(os.environ["PWD"])

    def python(self, text):
        sys.path[:0] = ["", *os.environ.get("PYTHONPATH", "").split(":")]
        exec(compile(text, "the block", "exec"), self.namespace.__dict__)

    def execute(self, interpreter, text, block):
        """Runs the text, and checks what the block's comments say that it prints."""
        log = Path(os.environ["LOG"])
        start = log.stat().st_size
        interpreter(text)
        sys.stdout.flush()
        self.output = log.read_bytes()[start:].decode(errors="replace")
        check_printed(re.findall(r"# prints (.*)", block.text), self.output)

    def save(self, block, name, blocks):
        users = "".join(other.text for other in blocks if other is not block)
        users += self.script.read_text() if self.script.exists() else ""
        assert READERS.get(Path(name).name, Path(name).name) in users, f"nothing uses {name}"
        path = Path(name)
        assert path.is_symlink() or not path.exists(), f"two blocks are called {name}"
        assert path.parent.resolve().is_relative_to(self.scratch), f"{name} is in the checkout"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(block.text)

    def run(self, block):
        match [part for word in block.words for part in word.split("=", 1)]:
            case ["sh"]:
                self.execute(self.shell, block.text, block)
            case ["python"]:
                self.execute(self.python, block.text, block)
            case [_, "check", function]:
                Path(os.environ["BLOCK"]).write_text(block.text)
                self.execute(self.shell, function, block)
            case ["sh", "dry-run"]:
                for command in block.text.splitlines():
                    assert command.startswith("make "), f"only make has a dry run: {command}"
                    check_command(command)
                self.shell(f'make() {{ command make -n "$@" >/dev/null; }}\n{block.text}')
            case ["text", "output"]:
                check_printed(block.text.strip().splitlines(), self.output)
            case ["text", "synopsis"]:
                for command in re.split(r"\n(?=\S)", block.text):
                    assert command.startswith(("atc ", "om2 ", "make ")), f"unknown: {command}"
                    check_command(command)
            case [_, "file", _] | ["text", "diagram"]:
                pass
            case _:
                raise AssertionError("test/docs/run.py says how to mark this block for the test")


def run_page(path, scratch):
    markdown = path.read_text()
    place = path
    try:
        blocks = blocks_of(markdown)
        for command in re.findall(r"`([^`]+)`", FENCED.sub("", markdown)):
            check_command(command)
        page = Page(path, scratch)
        for block in blocks:
            if block.words[1:] and block.words[1].startswith("file="):
                page.save(block, block.words[1].removeprefix("file="), blocks)
        page.shell("prepare")
        for block in blocks:
            place = f"{path}:{block.line}"
            page.run(block)
    except AssertionError as error:
        sys.exit(f"{place}: {str(error) or traceback.format_exc()}")
    except (Exception, SystemExit):
        sys.exit(f"{traceback.format_exc()}{place}: the block failed")


def passes(path):
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("ab") as log:
        status = subprocess.call(
            ["timeout", "-v", SECONDS_PER_PAGE, sys.executable, __file__, "--page", path, scratch],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, "LOG": log.name},
        )
        print(Path(log.name).read_text(errors="replace")[-4000:] if status else f"ok {path}")
    return status == 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["--page"]:
        run_page(Path(sys.argv[2]), Path(sys.argv[3]).resolve())
    else:
        pages = sys.argv[1:] or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
        sys.exit([passes(page) for page in pages].count(False) > 0)
