"""A chart with one bar for each layer's or model's lead over its fastest peer."""

import math
import statistics
from html import escape

ROW, LEFT, OCTAVE, TOP, WIDTH = 15, 250, 110, 56, 800
LEAST, MOST = 0.5, 16
INK, BAR, GRID = "#24292f", "#2f6fb5", "#d0d7de"


def across(ratio: float) -> float:
    return LEFT + OCTAVE * math.log2(min(max(ratio, LEAST), MOST) / LEAST) - OCTAVE / 2


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(name: str, lead: float, y: int) -> list[str]:
    start, end = sorted((across(1), across(lead)))
    return [
        label(across(1) - OCTAVE / 4, y, name, 'text-anchor="end"'),
        f'<rect x="{start:.0f}" y="{y - 9}" width="{max(end - start, 1):.0f}" height="10" fill="{BAR}"/>',
        label(end + 5, y, f"{lead:.2f}x"),
    ]


def draw_chart(leads: dict[str, list[tuple[str, float]]], title: str, setting: str) -> str:
    rows, y = [], TOP + ROW
    for family, members in leads.items():
        mean = statistics.geometric_mean(lead for _, lead in members)
        rows.append(label(12, y, f"{family}: {mean:.2f}x", 'font-weight="bold"'))
        for name, lead in members:
            rows += bar(name, lead, y)
            y += ROW
        y += ROW // 2
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" font-family="sans-serif" '
        f'font-size="11" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{y}" fill="white"/>',
        label(12, 18, title, 'font-size="14"'),
        label(12, 34, setting),
    ]
    for ratio in (1, 2, 4, 8, 16):
        lines.append(f'<path d="M{across(ratio):.0f} {TOP}V{y - ROW}" stroke="{GRID}"/>')
        lines.append(label(across(ratio), TOP - 4, f"{ratio}x", 'text-anchor="middle"'))
    return "\n".join([*lines, *rows, "</svg>\n"])
