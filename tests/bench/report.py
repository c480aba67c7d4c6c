"""The benchmark's table and its summary."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from kernel import Build
from layer import Layer
from peers.ncnn_net import uses_winograd

RIVALS = ("oneDNN", "XNNPACK", "ORT")  # the lead is over the fastest of these
TIMED = (*RIVALS, "ncnn", "convgen")
EXTRAS = ("portable", "clang", "libtcc", "2 threads", "batch 8", "tuned")
HEADING = (
    f"{'layer; times in us':<24}{''.join(f'{name:>10}' for name in TIMED)}{'lead':>8}{'of limit':>12}"
    f"{''.join(f'{name:>10}' for name in EXTRAS)}  algorithm"
)


def lead(times: dict[str, float]) -> float:
    return min(times[name] for name in RIVALS if name in times) / times["convgen"]


@dataclass
class Result:
    layer: Layer
    build: Build
    times: dict[str, float]  # also of the machine's two limits, "FMA" and "memory"
    extras: dict[str, float] = field(default_factory=dict)
    jit_seconds: float | None = None

    @property
    def ratio(self) -> float:
        return lead(self.times)

    @property
    def limit(self) -> str:
        return max(("FMA", "memory"), key=self.times.__getitem__)

    def kept_lead(self, extra: str) -> float | None:
        return self.extras[extra] / self.ratio if extra in self.extras else None

    def over_ncnn_winograd(self) -> float | None:
        raced = "ncnn" in self.times and uses_winograd(self.layer)
        return self.times["ncnn"] / self.times["convgen"] if raced else None


def by_family(results: list[Result]) -> dict[str, list[Result]]:
    families: dict[str, list[Result]] = {}
    for result in results:
        families.setdefault(result.layer.family, []).append(result)
    return families


def format_row(result: Result) -> str:
    times = (f"{result.times[name] * 1e6:.2f}" if name in result.times else "-" for name in TIMED)
    extras = (f"{result.extras[name]:.2f}x" if name in result.extras else "-" for name in EXTRAS)
    return (
        f"{result.layer.name:<24}{''.join(f'{cell:>10}' for cell in times)}{result.ratio:>7.2f}x"
        f"{result.times[result.limit] / result.times['convgen']:>5.0%} {result.limit:<6}"
        f"{''.join(f'{cell:>10}' for cell in extras)}  {result.layer.facts['schedule']['algorithm']}"
    )


def mean_and_least(title: str, results: list[Result], figure: Callable[[Result], float | None]) -> list[str]:
    values = {result.layer.name: value for result in results if (value := figure(result)) is not None}
    if not values:
        return []
    least = min(values, key=values.__getitem__)
    return [f"{title:<32}{statistics.geometric_mean(values.values()):>6.2f}x   least {values[least]:.2f}x ({least})"]


def format_costs(results: list[Result]) -> list[str]:
    builds = [result.build for result in results]
    lines = [
        f"at most {max(build.generate_seconds for build in builds) * 1e3:.0f} ms and "
        f"{max(build.generate_megabytes for build in builds):.1f} MB to generate, "
        f"{max(build.compile_seconds for build in builds):.1f} s to compile, "
        f"{max(build.code_bytes for build in builds) / 1024:.1f} KB of code"
    ]
    if jits := [result.jit_seconds * 1e3 for result in results if result.jit_seconds]:
        lines.append(f"spec to libtcc kernel: median {statistics.median(jits):.1f} ms, worst {max(jits):.1f} ms")
    return lines


def format_summary(results: list[Result]) -> str:
    lines = ["geometric means:"]
    for family, members in {**by_family(results), "all": results}.items():
        lines += mean_and_least(family, members, lambda result: result.ratio)
    leads = [result.ratio for result in results]
    lines.append(
        f"the median lead is {statistics.median(leads):.2f}x; of {len(leads)} layers, "
        f"{sum(lead < 1 for lead in leads)} are behind, {sum(lead < 0.85 for lead in leads)} of them under 0.85x"
    )
    lines += mean_and_least("over ncnn's Winograd", results, Result.over_ncnn_winograd)
    lines += mean_and_least("portable / native", results, lambda result: result.extras.get("portable"))
    lines += mean_and_least("clang / cc", results, lambda result: result.extras.get("clang"))
    lines += mean_and_least("libtcc / cc", results, lambda result: result.extras.get("libtcc"))
    lines += mean_and_least("lead on 2 threads / lead on 1", results, lambda result: result.kept_lead("2 threads"))
    lines += mean_and_least("lead at batch 8 / lead at 1", results, lambda result: result.kept_lead("batch 8"))
    lines += mean_and_least("tuned / untuned", results, lambda result: result.extras.get("tuned"))
    return "\n".join(lines + format_costs(results))
