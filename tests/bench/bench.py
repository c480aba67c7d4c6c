"""Times convgen's kernels beside other libraries', in both layouts. docs/performance.md has the method."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from chart import draw_chart
from integers import race_integers
from layer import load_layers
from machine import cpu_name
from races import Races
from report import EXTRAS, HEADING, by_family, format_row, format_summary
from timing import HERE, compiler

LAYOUTS = ["channels_last", "channels_first"]
USUAL_EXTRAS = [extra for extra in EXTRAS if extra != "tuned"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("-m", "--match", default="", help="only layers whose family/name matches this expression")
    parser.add_argument("--layout", choices=LAYOUTS, help="only this layout")
    parser.add_argument("--layers", type=Path, default=HERE / "layers.json", help="channels-last specs, by family")
    parser.add_argument(
        "--wide", dest="layers", action="store_const", const=HERE / "wide.json", help="the layers of 24 real models"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth layer")
    parser.add_argument("--int8", action="store_true", help="the same layers in int8, against XNNPACK alone")
    parser.add_argument("--target", default="native")
    parser.add_argument("--rounds", type=int, default=21, help="turns that each contestant gets")
    parser.add_argument(
        "--extras", nargs="*", choices=EXTRAS, default=USUAL_EXTRAS, help="further races; by default all but tuned"
    )
    parser.add_argument("--quick", dest="extras", action="store_const", const=[], help="no further races")
    parser.add_argument("--chart", type=Path, help="draw the first layout's results in this SVG file")
    parser.add_argument("--convgen", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build/convgen")
    return parser.parse_args()


def run_layouts(arguments: argparse.Namespace, races: Races) -> None:
    version = subprocess.run([*compiler(), "--version"], capture_output=True, text=True, check=True).stdout
    peers = "; ".join(f"{name} {peer.version()}" for name, peer in races.peers.items())
    print(f"{cpu_name()}; {version.splitlines()[0]}; {peers}")
    for index, layout in enumerate([arguments.layout] if arguments.layout else LAYOUTS):
        layers = load_layers(arguments.layers, layout, arguments.convgen)
        layers = [layer for layer in layers if re.search(arguments.match, f"{layer.family}/{layer.name}")]
        layers = layers[:: arguments.every]
        print(f"\n{layout}")
        if arguments.int8:
            race_integers(arguments, layers, races.timer, races.folder)
            continue
        print(HEADING)
        results = []
        for layer in layers:
            results.append(races.measure(layer))
            print(format_row(results[-1]), flush=True)
        print(format_summary(results) if results else "no layer matches")
        if arguments.chart and results and index == 0:
            leads = {
                family: [(r.layer.name, r.ratio) for r in members] for family, members in by_family(results).items()
            }
            title = "Speed against the fastest of oneDNN, XNNPACK and ONNX Runtime"
            arguments.chart.write_text(
                draw_chart(leads, title, f"{cpu_name()}, one thread, {layout.replace('_', ' ')}")
            )


def main() -> int:
    arguments = parse_arguments()
    if arguments.target == "avx2":
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # the other two have no such switch
    try:
        with tempfile.TemporaryDirectory(prefix="convgen-bench-") as folder:
            run_layouts(arguments, Races(arguments, Path(os.environ["ONEDNN_ROOT"]), Path(folder)))
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
