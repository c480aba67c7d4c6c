"""Runs the examples of the README, the manual and the man page, in a folder that looks like the repository."""

import os
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
sys.path.append(str(PROJECT / "tests/models"))

import numpy as np  # noqa: E402
import tflite_models  # noqa: E402
from harness import CONVGEN, Case  # noqa: E402
from onnx_models import Graph  # noqa: E402

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
MAN_PAGE = (PROJECT / "docs/convgen.1").read_text().replace("\\-", "-")

# These install packages, fetch models or take minutes. CI runs most of them as steps of their own.
SCRIPTS = ("scripts/", "tests/bench/", "examples/")
INSTALLING = re.compile(r"^meson setup|^pip install|^nvcc|resnet18", re.M)

# What differs from one machine or one run to the next.
VARYING = re.compile(r"avx2|[\d.]+(?= (?:ms|us|GFLOP))|tcc")


def blocks(language):
    for page in PAGES:
        for text in re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S):
            yield page.name, text


def pattern_of(shown):
    """A line of three dots stands for any lines."""
    lines = [r"\S+".join(map(re.escape, VARYING.split(line))) + "\n" for line in shown.splitlines()]
    return "".join("(?:.*\n)*" if line == re.escape("...") + "\n" else line for line in lines)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Pages(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "build").mkdir()
        (self.folder / "build/convgen").symlink_to(CONVGEN)
        (self.folder / "examples").symlink_to(PROJECT / "examples")

    def shell(self, script):
        environment = os.environ | {"PATH": f"{self.folder / 'build'}:{os.environ['PATH']}"}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(["sh", "-ec", script], cwd=self.folder, env=environment, check=False, **streams)

    def succeeds(self, script):
        done = self.shell(script)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stdout}")

    def put_models(self):
        graph = Graph()
        output = graph.Conv(graph.input(self.floats(1, 2, 5, 5)), self.floats(3, 2, 3, 3))
        (self.folder / "model.onnx").write_bytes(graph.model(output).SerializeToString())
        graph = tflite_models.Graph(np.float32, self.dice)
        (self.folder / "model.tflite").write_bytes(graph.file([graph.add("RELU", [graph.input(1, 4)], [1, 4])]))

    def test_specs_give_c_that_compiles(self):
        shapes = {"stem": (8, 3, 3, 3), "body": (8, 8, 3, 3), "head": (10, 8), "head_bias": (10,)}
        for name, shape in shapes.items():
            np.save(self.folder / f"{name}.npy", self.floats(*shape))
        for page, spec in blocks("json"):
            with self.subTest(page):
                (self.folder / "spec.json").write_text(spec)
                self.succeeds("convgen spec.json -o kernel.c && cc -std=c99 -Wall -Wextra -Werror -c kernel.c")

    def test_commands_succeed(self):
        self.put_models()
        for page, script in blocks("sh"):
            for line in [] if INSTALLING.search(script) else script.splitlines():
                with self.subTest(page, line=line):
                    if line.startswith(SCRIPTS):
                        self.assertTrue(os.access(PROJECT / line.split()[0], os.X_OK))
                    else:
                        self.succeeds(line)

    def test_sessions_print_what_is_shown(self):
        for page, session in blocks("console"):
            for step in [] if INSTALLING.search(session) else re.split(r"^\$ ", session, flags=re.M)[1:]:
                command, shown = step.split("\n", 1)
                with self.subTest(page, command=command):
                    self.assertRegex(self.shell(command).stdout, rf"\A{pattern_of(shown)}\Z")

    def test_declarations_agree_with_the_headers(self):
        (self.folder / "net.json").write_text('{"input": [1, 3], "layers": [{"op": "relu"}]}')
        self.succeeds("convgen net.json -o net.c && convgen examples/stem.json -o stem.c")
        declarations = [code for _, code in blocks("c") if code.startswith("void ")]
        self.assertEqual(len(declarations), 2)
        (self.folder / "host.c").write_text("".join(declarations))
        self.succeeds("cc -include net.h -include stem.h -Werror -c host.c")

    def runs_as_main(self, page, head, flags):
        (code,) = [code for name, code in blocks("c") if name == page]
        (self.folder / "host.c").write_text(f"#include <stdlib.h>\n{head}\nint main(void) {{\n{code}}}\n")
        self.succeeds(f"cc host.c {flags} -o host && ./host")

    def test_the_stream_s_host_runs(self):
        (self.folder / "fir.json").write_text(dict(blocks("json"))["streams.md"])
        self.succeeds("convgen fir.json -o fir.c")
        head = '#include "fir.h"\nfloat input[64], output[64];\nint left = 3;\n#define read_block(input) left--'
        self.runs_as_main("streams.md", head, "fir.c")

    def test_the_library_s_host_runs(self):
        head = r"""#include <convgen.h>
            #define report(message) 1
            const char *json = "{\"op\": \"conv\", \"input\": [1, 1, 1], \"filters\": 1, \"kernel\": 1}";
            float weights[1], bias[1], input[1], output[1];"""
        folder = CONVGEN.parent / "runtime"
        self.runs_as_main("jit.md", head, f"-I'{PROJECT}/runtime/include' -L'{folder}' -Wl,-rpath,'{folder}' -lconvgen")

    def test_the_man_page_has_every_option_and_its_example_runs(self):
        def options(text):
            return set(re.findall(r"--[a-z][a-z-]*", text))

        self.assertEqual(options(MAN_PAGE), options(self.convgen("--help").stdout))
        self.succeeds(re.search(r"^\.EX\n(.*)^\.EE", MAN_PAGE, re.M | re.S)[1])
        self.assertEqual(self.shell(f"groff -man -ww -z '{PROJECT}/docs/convgen.1'").stdout, "")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))
