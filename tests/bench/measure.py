"""Runs contenders in turn, and prints their medians and whether each target is met."""
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = int(os.environ.get("BENCH_ROUNDS", 7))
# A contender gets no more rounds once it has used this much, so slow peers are run less often.
SECONDS_EACH = float(os.environ.get("BENCH_SECONDS", 6))
INSTANCES = Path("/sys/kernel/tracing/instances")
OUTPUT = "output"  # in the scratch folder, where all commands run


@dataclass
class Sample:
    value: float
    lost: int = 0
    peak_kib: int = 0


@dataclass
class Result:
    samples: list = field(default_factory=list)
    spent: float = 0
    error: str = ""

    @property
    def median(self):
        return statistics.median(sample.value for sample in self.samples)

    @property
    def lost(self):
        return sum(sample.lost for sample in self.samples)

    @property
    def peak_mib(self):
        return max(sample.peak_kib for sample in self.samples) / 1024


class Failed(Exception):
    pass


def wait_until(condition, what, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Failed(f"timed out waiting for {what}")
        time.sleep(0.01)


def free_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def instances():
    return set(os.listdir(INSTANCES)) if INSTANCES.is_dir() else set()


def settle(before):
    """A tracer's instance outlives it for a moment, and would slow the next contender."""
    deadline = time.monotonic() + 2
    while instances() - before and time.monotonic() < deadline:
        time.sleep(0.01)
    # Reading this takes the lock that the removal of an instance holds to its end.
    if INSTANCES.is_dir():
        (INSTANCES.parent / "set_event").read_bytes()


def count_lost(argv, stderr):
    if argv[0] == "perf" and os.path.exists(OUTPUT):
        found = subprocess.run(["grep", "-ao", "^LOST [0-9]*", OUTPUT], capture_output=True).stdout
        return sum(int(line.split()[1]) for line in found.splitlines())
    # A gap of unknown size counts as one.
    return sum(map(int, re.findall(r"lost (?:an unknown number of records in )?(\d+)", stderr)))


def timed(argv, memory=False, stdout=os.devnull):
    """A contender that measures one run of a command, start-up included."""

    def run():
        # The peak that wait4() reports for a child of this process would include Python's own.
        wrapper = ["time", "-f", "%M", "-o", "peak"] if memory else []
        with open(stdout, "wb") as out, open("errors", "w+", errors="replace") as errors:
            start = time.perf_counter()
            status = subprocess.call(wrapper + argv, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
            seconds = time.perf_counter() - start
            errors.seek(0)
            stderr = errors.read()
        if status:
            raise Failed(f"status {status}: {stderr.strip()[-200:]}")
        return Sample(seconds, count_lost(argv, stderr), int(Path("peak").read_text()) if memory else 0)

    return run


def race(title, contenders, unit="s", rounds=ROUNDS, seconds_each=SECONDS_EACH):
    """Takes the contenders in turn each round, so that a drift of the machine hits all alike."""
    print(f"\n{title}", flush=True)
    results = {name: Result() for name in contenders}
    for _ in range(min(rounds, ROUNDS)):
        for name, contender in contenders.items():
            result = results[name]
            if result.error or result.spent > seconds_each:
                continue
            before, start = instances(), time.monotonic()
            try:
                result.samples.append(contender())
            except (Failed, OSError) as error:
                result.error = str(error)
            result.spent += time.monotonic() - start
            settle(before)
            Path(OUTPUT).unlink(missing_ok=True)
    for name, result in results.items():
        print(f"  {name:24}{describe(result, results.get('untraced'), unit)}", flush=True)
    return {name: result for name, result in results.items() if not result.error}


def describe(result, base, unit):
    if result.error:
        return f"not measured: {result.error}"
    scale = 1000 if unit == "ms" else 1
    values = [sample.value * scale for sample in result.samples]
    text = f"{result.median * scale:9.3f} {unit:3}"
    if base and not base.error:
        text += f"{result.median / base.median:8.2f}x"
    text += f"  ({min(values):.3f} to {max(values):.3f}, {len(values)} runs)"
    if result.peak_mib:
        text += f"  peak {result.peak_mib:.1f} MiB"
    return text + (f"  LOST {result.lost}" if result.lost else "")


class Targets:
    def __init__(self):
        self.counts = {"met": 0, "MISSED": 0, "not measured": 0}

    def check(self, text, figure, holds):
        """figure() may name a contender that failed, which leaves the target unmeasured."""
        try:
            value = figure()
            verdict, shown = "met" if holds(value) else "MISSED", f": {value:.4g}"
        except KeyError:
            verdict, shown = "not measured", ""
        self.counts[verdict] += 1
        print(f"  [{verdict}] {text}{shown}", flush=True)

    def at_most(self, results, limit, other, ours="systrail"):
        self.check(f"{ours} / {other} at most {limit}",
                   lambda: results[ours].median / results[other].median, lambda ratio: ratio <= limit)

    def faster(self, results, times, *others):
        for other in others:
            self.check(f"{other} / systrail at least {times}",
                       lambda: results[other].median / results["systrail"].median,
                       lambda ratio: ratio >= times)

    def lossless(self, results):
        self.check("records lost", lambda: results["systrail"].lost, lambda lost: not lost)

    def finish(self):
        print("\nTargets: " + ", ".join(f"{count} {what.lower()}" for what, count in self.counts.items()))
        sys.exit(1 if self.counts["not measured"] else 0)
