"""The README's chart: one bar for each layer's lead over the fastest library."""

import math
import statistics
from html import escape

from report import Result, by_family

ROW, LEFT, OCTAVE, TOP, WIDTH = 15, 250, 110, 56, 800
LEAST, MOST = 0.5, 16
INK, BAR, GRID = "#24292f", "#2f6fb5", "#d0d7de"


def across(ratio: float) -> float:
    return LEFT + OCTAVE * math.log2(min(max(ratio, LEAST), MOST) / LEAST) - OCTAVE / 2


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(result: Result, y: int) -> list[str]:
    start, end = sorted((across(1), across(result.ratio)))
    return [
        label(across(1) - OCTAVE / 4, y, result.layer.name, 'text-anchor="end"'),
        f'<rect x="{start:.0f}" y="{y - 9}" width="{max(end - start, 1):.0f}" height="10" fill="{BAR}"/>',
        label(end + 5, y, f"{result.ratio:.2f}x"),
    ]


def draw_chart(results: list[Result], machine: str) -> str:
    rows, y = [], TOP + ROW
    for family, members in by_family(results).items():
        mean = statistics.geometric_mean(result.ratio for result in members)
        rows.append(label(12, y, f"{family}: {mean:.2f}x", 'font-weight="bold"'))
        for result in members:
            rows += bar(result, y)
            y += ROW
        y += ROW // 2
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" font-family="sans-serif" '
        f'font-size="11" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{y}" fill="white"/>',
        label(12, 18, "Speed against the fastest of oneDNN, XNNPACK and ONNX Runtime", 'font-size="14"'),
        label(12, 34, f"{machine}, one thread, {results[0].layer.layout.replace('_', ' ')}"),
    ]
    for ratio in (1, 2, 4, 8, 16):
        lines.append(f'<path d="M{across(ratio):.0f} {TOP}V{y - ROW}" stroke="{GRID}"/>')
        lines.append(label(across(ratio), TOP - 4, f"{ratio}x", 'text-anchor="middle"'))
    return "\n".join([*lines, *rows, "</svg>\n"])
