"""The benchmark's table and its summary."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from kernel import Build
from layer import Layer

HEADING = (
    f"{'layer':<24}{'oneDNN us':>11}{'convgen us':>12}{'ratio':>7}{'peak':>6}{'portable':>10}{'2 threads':>11}"
    f"{'gen ms':>8}{'MB':>5}{'cc s':>6}{'code KB':>9}{'libtcc':>8}{'jit ms':>8}"
)


@dataclass
class Jit:
    speed: float  # as a share of the cc kernel's
    compile_seconds: float


@dataclass
class Result:
    layer: Layer
    build: Build
    onednn: float
    native: float
    peak_share: float
    portable: float | None = None  # its speed as a share of native's
    scaling: float | None = None
    jit: Jit | None = None

    @property
    def ratio(self) -> float:
        return self.onednn / self.native


def optional(value: float | None, width: int) -> str:
    return f"{'-':>{width}}" if value is None else f"{value:>{width - 1}.2f}x"


def format_row(result: Result) -> str:
    build = result.build
    jit = f"{result.jit.speed:>7.2f}x{result.jit.compile_seconds * 1e3:>8.1f}" if result.jit else ""
    return (
        f"{result.layer.name:<24}{result.onednn * 1e6:>11.2f}{result.native * 1e6:>12.2f}{optional(result.ratio, 7)}"
        f"{result.peak_share:>6.0%}{optional(result.portable, 10)}{optional(result.scaling, 11)}"
        f"{build.generate_seconds * 1e3:>8.1f}{build.generate_megabytes:>5.1f}{build.compile_seconds:>6.1f}"
        f"{build.code_bytes / 1024:>9.1f}{jit}"
    )


def mean_and_least(title: str, results: list[Result], figure: Callable[[Result], float | None]) -> list[str]:
    values = {result.layer.name: value for result in results if (value := figure(result)) is not None}
    if not values:
        return []
    least = min(values, key=values.__getitem__)
    return [f"{title:<24}{statistics.geometric_mean(values.values()):>6.2f}x   least {values[least]:.2f}x ({least})"]


def format_summary(results: list[Result]) -> str:
    lines = ["geometric means:"]
    for family in dict.fromkeys(result.layer.family for result in results):
        members = [result for result in results if result.layer.family == family]
        lines += mean_and_least(family, members, lambda result: result.ratio)
    lines += mean_and_least("all", results, lambda result: result.ratio)
    lines += mean_and_least("portable / native", results, lambda result: result.portable)
    lines += mean_and_least("2 threads, over 1 ms", results, lambda result: result.scaling)
    lines += mean_and_least("libtcc / cc", results, lambda result: result.jit.speed if result.jit else None)
    if compiles := [result.jit.compile_seconds * 1e3 for result in results if result.jit]:
        lines.append(
            f"spec to libtcc kernel: median {statistics.median(compiles):.1f} ms, worst {max(compiles):.1f} ms"
        )
    builds = [result.build for result in results]
    lines.append(
        f"at most {max(build.generate_seconds for build in builds) * 1e3:.0f} ms and "
        f"{max(build.generate_megabytes for build in builds):.1f} MB to generate, "
        f"{max(build.compile_seconds for build in builds):.1f} s to compile, "
        f"{max(build.code_bytes for build in builds) / 1024:.1f} KB of code"
    )
    return "\n".join(lines)
