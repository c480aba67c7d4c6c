"""Generated code as C++, on Windows under Wine, and in a browser. scripts/test-toolchains runs these."""

import functools
import http.server
import json
import os
import queue
import signal
import struct
import subprocess
import threading
import zlib

import numpy as np
from harness import CONVGEN
from onnx_models import Graph
from test_shipping import Networks
from test_targets import ROOT

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
HOST = """#include "layer.h"
static float x[LAYER_INPUT_COUNT], y[LAYER_OUTPUT_COUNT];
static _Alignas(16) char scratch[LAYER_SCRATCH_BYTES + 1];
int main(void) { return layer_supported() && !layer_self_test((void *)x, (void *)y, scratch); }
"""

# MinGW links clang-cl's objects here, and its library lacks these two of Microsoft's.
MICROSOFT_NAMES = 'int _fltused;\n__asm__(".globl __chkstk\\n__chkstk: jmp ___chkstk_ms");\n'


def png_of(pixels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = struct.pack(">2I5B", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + head) + chunk(b"IDAT" + rows) + chunk(b"IEND")


# Goes after the page, and sends back what that first reports.
REPORTER = """<script>
const shown = document.querySelector("pre");
new MutationObserver(() => fetch("/", { method: "POST", body: shown.innerHTML })).observe(shown, { childList: true });
</script>"""


class PageHandler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self):
        self.server.reports.put(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def log_message(self, *_):
        pass


class Toolchains(Networks):
    def succeeds(self, *words, **environment):
        done = subprocess.run(words, cwd=self.folder, env=os.environ | environment, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stderr.decode()[:3000]}")
        return done.stdout.decode()

    def each_module(self, *targets):
        (self.folder / "host.c").write_text(HOST)
        for make in (self.float_network, self.integer_network):
            path = make()[0]
            for target in targets:
                self.convgen(path, "--target", target, "--self-test", "-o", "layer.c")
                yield

    def test_the_c_is_also_cpp(self):
        for _ in self.each_module("auto", "scalar"):
            self.succeeds("g++", "-x", "c++", "-O1", *WARNINGS, "-c", "layer.c")
            self.succeeds("cc", "host.c", "layer.o", "-o", "host")
            self.succeeds("./host")
            for machine in ("x86_64", "aarch64"):
                self.succeeds(
                    "clang",
                    f"--target={machine}-linux-gnu",
                    "-ffreestanding",
                    "-x",
                    "c++",
                    "-fsyntax-only",
                    *WARNINGS,
                    "layer.c",
                )

    def test_layers_and_streams_are_also_cpp(self):
        stream = {"op": "conv", "input": [1, 32, 64], "filters": 32, "kernel": 3, "padding": "causal", "stream": True}
        for spec in (stream, stream | {"dtype": "int8", "output_dtype": "int32"}):
            self.save("layer.json", json.dumps(spec).encode())
            for target in ("auto", "scalar"):
                self.convgen("layer.json", "--target", target, "-o", "layer.c")
                self.succeeds("g++", "-x", "c++", "-fsyntax-only", *WARNINGS, "layer.c")

    def test_windows(self):
        wine = {"WINEPREFIX": str(CONVGEN.parent / "wine"), "WINEDEBUG": "-all"}
        mingw = "x86_64-w64-mingw32-gcc"
        clang_cl = ["clang", "--driver-mode=cl", "/c", "/O2", "/W4", "/WX", "/GS-", "/Zl", "/clang:-ffreestanding"]
        (self.folder / "names.c").write_text(MICROSOFT_NAMES)
        for _ in self.each_module("auto", "avx2", "portable"):
            self.succeeds(mingw, "-O2", *WARNINGS, "host.c", "layer.c", "-o", "mingw.exe")
            self.succeeds(*clang_cl, "layer.c")
            self.succeeds(mingw, "host.c", "names.c", "layer.obj", "-o", "clang.exe")
            for program in ("mingw.exe", "clang.exe"):
                self.succeeds("wine", program, **wine)

    def test_the_page_classifies_a_picture(self):
        g = Graph()
        last = g.Softmax(g.Flatten(g.GlobalAveragePool(self.conv_of_colours(g))))
        self.succeeds(ROOT / "examples/web/build", self.file_of(g, last), "--scale", "0.01", CONVGEN=str(CONVGEN))
        (self.folder / "labels.txt").write_text("red\ngreen\n<b>blue</b>\n")
        (self.folder / "picture.png").write_bytes(png_of(np.full((8, 8, 3), [0, 200, 100], np.uint8)))
        self.assertIn("66.5%  green\n 24.5%  &lt;b&gt;blue&lt;/b&gt;\n  9.0%  red", self.report_of_page())

    def report_of_page(self):
        with (self.folder / "index.html").open("a") as page:
            page.write(REPORTER)
        handler = functools.partial(PageHandler, directory=self.folder)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.reports = queue.Queue()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
        words = [
            "chromium",
            *flags,
            f"--user-data-dir={CONVGEN.parent}/chromium",
            f"http://127.0.0.1:{server.server_port}",
        ]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL, start_new_session=True) as browser:
            try:
                return server.reports.get(timeout=300)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)

    def conv_of_colours(self, g):
        return g.Conv(g.input(self.floats(1, 3, 8, 8)), np.eye(3, dtype=np.float32).reshape(3, 3, 1, 1))
