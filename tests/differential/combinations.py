#!/usr/bin/env python3
"""Usage: combinations.py SYSTRAIL KNOWN_CALLS FIRST_SEED COUNT

Each seed draws a way to find the target, a filter, an output and some other options. The run is
made with both sources, in the current folder. Each result must agree with the program's own
account, with the other source, and with the replay of its recording.
"""
import collections
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

MAIN, CHILD, NEW_PROGRAM = 0, 3, 4
STATUSES = {MAIN: 3, CHILD: 4, NEW_PROGRAM: 5}
PROBED = "known_function"
KNOWN = re.compile(r"(chdir|fchdir|tkill|nanosleep|known_function)\(|(pwrite64|pread64|lseek)\(10\d")
# How often these are made depends on timing.
UNSTEADY = {"futex", "wait4", "access", "faccessat", "clock_nanosleep", "restart_syscall"}
PATIENCE = 120

# Each has its options, and says which lines of the account pass.
FILTERS = [
    ([], lambda line: True),
    (["-e", "chdir,pread64"], lambda line: name_of(line) in ("chdir", "pread64", PROBED)),
    (["-e", "!lseek,tkill"], lambda line: name_of(line) not in ("lseek", "tkill")),
    (["-Z"], lambda line: " = -1 " in line),
    (["-Z", "-e", "fchdir,lseek"], lambda line: name_of(line) == "fchdir"),
    (["-z"], lambda line: " = -1 " not in line),
    (["-P", "data0"], lambda line: re.search(r"\(100\b", line) and name_of(line) != "tkill"),
    (["--slower-than", "50ms"], lambda line: name_of(line) == "nanosleep"),
]
EXTRAS = [["-y"], ["-k"], ["--kernel-stack"], ["--why-slow"], ["-b", "execve"], ["-tt"], ["-v"]]


def name_of(line):
    return line.partition("(")[0]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.005)


def text_of(name):
    with open(name, errors="replace") as file:
        return file.read()


class Draw:
    def __init__(self, seed):
        dice = random.Random(seed)
        self.seed = seed
        self.target = dice.choice(["command", "attach", "name"])
        self.filter, self.passes = dice.choice(FILTERS)
        self.output = dice.choice([[], [], [], ["--json"], ["-c"]])
        self.follows = self.target == "name" or dice.random() < 0.8
        self.records = dice.random() < 0.5
        self.extras = [extra for extra in EXTRAS if dice.random() < 0.2]
        if self.output:
            self.extras = [extra for extra in self.extras if extra[0] in ("-y", "-b")]
        if self.target == "name" and ["-b", "execve"] in self.extras:
            self.extras.remove(["-b", "execve"])
        self.probes = dice.random() < 0.4 and self.target != "name" and \
            (not self.filter or self.filter[0] == "-e")
        self.detaches = ["-b", "execve"] in self.extras

    def shown(self):
        """The options that a replay takes too."""
        return self.filter + self.output + \
            [word for extra in self.extras if extra[0] != "-b" for word in extra]

    def options(self, program):
        return self.shown() + (["-b", "execve"] if self.detaches else []) + \
            (["-f"] if self.follows else []) + \
            (["--record", "recording"] if self.records else []) + \
            (["--probe", f"{program}:{PROBED}"] if self.probes else [])

    def traces(self, worker):
        return worker == MAIN or (self.follows and not (self.detaches and worker == NEW_PROGRAM))


def run(systrail, program, draw, source):
    command = [systrail, "--source", source, "-o", "trace"] + draw.options(program)
    target = [program, str(draw.seed)]
    for name in ("account", "ready", "go", "trace", "recording"):
        if os.path.exists(name):
            os.remove(name)
    with open("messages", "w") as messages:
        if draw.target == "command":
            status = subprocess.call(command + target, stderr=messages, timeout=PATIENCE)
            assert status == STATUSES[MAIN], f"the status is {status}"
            return
        child = subprocess.Popen(target + ["wait"]) if draw.target == "attach" else None
        if child:
            wait_for(lambda: os.path.exists("ready"), "the target")
        how = ["-p", str(child.pid)] if child else ["--name", os.path.basename(program)]
        tracer = subprocess.Popen(command + how, stderr=messages)
    try:
        wait_for(lambda: re.search("attached|waiting", text_of("messages")) or
                 tracer.poll() is not None, "the tracer")
        open("go", "w").close()
        child = child or subprocess.Popen(target)
        assert child.wait(PATIENCE) == STATUSES[MAIN]
        if draw.target == "name":
            tracer.send_signal(signal.SIGINT)
        assert tracer.wait(PATIENCE) == 0, f"the status is {tracer.returncode}"
    finally:
        tracer.kill()
        if child:
            child.kill()


def lines_by_thread(only_tid):
    """Each thread's whole lines, without what options add to them."""
    lines, begun = collections.defaultdict(list), {}
    for line in text_of("trace").splitlines():
        tid, line = re.match(r"(\d+ +)?(?:\d\d:[\d:.]+ )?(.*)", line).groups()
        tid = int(tid or only_tid)
        if line.endswith(" <unfinished ...>"):
            begun[tid] = line.removesuffix(" <unfinished ...>")
            continue
        line = re.sub(r"^<\.\.\. \w+ resumed>", lambda _: begun.pop(tid, ""), line.lstrip())
        line = re.sub(r"(\(10\d)<[^>]*>", r"\1", re.sub(r"\) += ", ") = ", line))
        lines[tid].append(re.sub(r"( = -1 E\w+| = \d+) .*", r"\1", line).replace(",  ", ", "))
    return lines


def check_text(draw, expected, tids):
    lines = lines_by_thread(tids[MAIN])
    for worker, tid in tids.items():
        known = [line for line in lines[tid] if KNOWN.match(line)]
        # On a busy machine any call can be slow.
        if "--slower-than" in draw.filter:
            known = [line for line in known if draw.passes(line)]
        assert known == expected[worker], f"worker {worker}: {known} is not {expected[worker]}"
        if draw.traces(worker):
            end = f"+++ exited with {STATUSES.get(worker, 0)} +++"
            assert end in lines[tid], f"worker {worker} lacks '{end}'"
    # Whatever else the workers did, as the other source must have it too.
    return {worker: [re.sub(r"[({].*?(( = -1 E\w+)|$).*", r"\1", line) for line in lines[tid]
                     if name_of(line) not in UNSTEADY and "SIGCHLD" not in line and
                     re.match(r"\w+\(|---|\+\+\+", line)]
            for worker, tid in tids.items() if "--slower-than" not in draw.filter}


def check_json(draw, expected, tids):
    calls = [call for call in map(json.loads, text_of("trace").splitlines())
             if call.get("name") in ("chdir", "fchdir", "tkill", "nanosleep") and "tid" in call]
    for worker, tid in tids.items():
        wanted = [name_of(line) for line in expected[worker]
                  if name_of(line) in ("chdir", "fchdir", "tkill", "nanosleep")]
        known = [call["name"] for call in calls if call["tid"] == tid and
                 ("--slower-than" not in draw.filter or call["name"] == "nanosleep")]
        assert known == wanted, f"worker {worker}: {known} is not {wanted}"


def check_counts(draw, expected, _):
    rows = {words[-1]: int(words[3]) for words in map(str.split, text_of("trace").splitlines())
            if len(words) > 4 and words[3].isdigit()}
    counts = collections.Counter(name_of(line) for lines in expected.values() for line in lines)
    for name in ["nanosleep"] if "--slower-than" in draw.filter else \
            ["chdir", "fchdir", "tkill", "nanosleep", "pwrite64"]:
        assert rows.get(name, 0) == counts[name], f"{rows.get(name)} {name}, not {counts[name]}"


def check(systrail, draw):
    expected, tids = collections.defaultdict(list), {}
    for line in text_of("account").splitlines():
        worker, tid, line = line.split(" ", 2)
        tids[int(worker)] = int(tid)
        if draw.traces(int(worker)) and draw.passes(line) and \
                (draw.probes or name_of(line) != PROBED):
            expected[int(worker)].append(line)
    assert len(tids) == NEW_PROGRAM + 1, "the program did not finish"
    assert "lost" not in text_of("messages"), "something was lost"
    if draw.records:
        subprocess.run([systrail, "--replay", "recording", "-o", "replayed"] + draw.shown(),
                       check=True, timeout=PATIENCE)
        assert text_of("replayed") == text_of("trace"), "the replay differs"
    checks = {"--json": check_json, "-c": check_counts}
    return checks.get("".join(draw.output), check_text)(draw, expected, tids)


def main(systrail, known_calls, first, count):
    program = shutil.copy(known_calls, os.path.abspath(f"known{os.getpid()}"))
    failures = 0
    for draw in map(Draw, range(int(first), int(first) + int(count))):
        results = []
        try:
            for source in ("tracefs", "bpf"):
                run(systrail, program, draw, source)
                results.append(check(systrail, draw))
            assert results[0] == results[1], f"the sources differ: {results}"
        except (AssertionError, subprocess.SubprocessError) as error:
            failures += 1
            print(f"seed {draw.seed}, {draw.target}, --source {source}",
                  *draw.options(program), f"\n  {error}\n  {text_of('messages')}", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 5 else __doc__)
