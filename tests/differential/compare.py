#!/usr/bin/env python3
"""Compares two traces of one workload, written with -ff: strace's and systrail's.

Addresses, ids, times and random bytes are masked. Each of strace's lines is then
  identical  systrail has the same line;
  plainer    systrail's line says less (an address, a cut string, fewer members), and nothing else;
  newer      systrail has names or structs that are newer than this strace, and no other value;
  known      strace is known to fall short there, in one of the ways in SHORTFALLS;
  wrong      systrail's line has another value, or one trace lacks the line;
  unpaired   the two runs went different ways at a signal, or at a call that races.
Fails if a line is wrong, or if too few of those that are neither unpaired nor newer are identical.
"""

import argparse
import collections
import difflib
import glob
import itertools
import re
import sys

from newer import fold, has_newer_name, has_only_newer_names

STRING = r'"(?:[^"\\]|\\.)*"'
TOKEN = re.compile(STRING + r"|/\*.*?\*/|[(){}\[\],]|[^\"(){}\[\],/]+|/")
CLOSERS = {"(": ")", "{": "}", "[": "]"}
ADDRESS = re.compile(r"(ADDRESS|0x[0-9a-f]+)( /\*.*\*/)?")
CALL = re.compile(r"(\w+)\((.*)\) = (.*?)$")
# A call that a signal's line has split in two.
HALVES = re.compile(r" <unfinished \.\.\.>\n((?:---.*\n)+)<\.\.\. \w+ resumed>(.*)\n")
CHILD_STATUS = re.compile(r"si_status=\w+")
# These return what the scheduler happened to allow.
RACY = {"wait4", "waitpid", "sigreturn", "futex_time64", "futex", "rt_sigreturn"}
# But no scheduler makes the kernel refuse their arguments.
REFUSED = re.compile(r"= -1 E(INVAL|FAULT|NOSYS) ")
# A pattern for strace's line, and one for ours.
SHORTFALLS = [
    # What strace 6.1 gets wrong on arm64.
    (r"^(mmap|\w*mprotect|remap_file_pages)\(", r"PROT_(BTI|MTE)"),
    (r"\{interval=\d", r"\{interval=-"),
    (r"^sched_getattr\(.*<<32\|", r"^sched_getattr\("),
    # And everywhere: rseq's flags as a long, a flag within an address, a name that it lacks, a
    # name for two older bits.
    (r"^rseq\(0x\w+, 0x\w+, 0x", r"^rseq\("),
    (r"^fcntl\w*\(.*ADDRESS", r"F_SEAL_EXEC"),
    (r"last_op=48\b", r"IORING_OP_SENDMSG_ZC"),
    (r"^fanotify_mark\(", r"FAN_MARK_MNTNS"),
    # strace 7.2 has another notation than 6.1 for these, or no name.
    (r"^rseq\(.*, 32, ", r"^rseq\(.*, 0x20, "),
    (r"^io_uring_register\(.*\|0x80000000", r"^io_uring_register\(\S+ 0x8000"),
    (r"^futex_waitv\(.*FUTEX2_SIZE", r"FUTEX_32"),
    (r"^ioctl\(\d+, _IOC\(.*0xff, 0xb, ", r"PIDFD_GET_INFO"),
]
# Likewise, what event probes leave undecoded.
UNDECODED = [
    # They cannot tell that a socket is netlink's.
    (r'^sendto\(\d+, ([\[{]|"\\x|ADDRESS)', r'^sendto\(\d+, "'),
    (r"^(recvfrom|(send|recv)m?msg)\(.*\{nlmsg_len=", r'^recvfrom\(\d+, "|iov_base="'),
    # They copy fixed sizes, and so the start of what runs off its mapping.
    (r"sa_family=", r'sa_data=' + STRING + r"\.\.\.\}"),
    (r"^(openat2|clone3)\(", r", \?\?\?\}"),
    (r"^(write|fsetxattr|bind)\(.*ADDRESS", STRING + r"\.\.\."),
    # They read nothing after a call that failed.
    (r"^(perf_event_open\(.* => |ioctl\(.*_EXT_CTRLS)", r" = -1 E"),
]
# Calls with a struct that strace may print as its address, or with fewer members.
NEWER_STRUCTS = re.compile(r"rseq\(|statx\(.*MNT_ID_UNIQUE|ioctl\(.*(UFFDIO_MOVE|0xc028aa05|PAGEMAP_SCAN|0xc0606610)")

MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\) +=", ") ="),
        (r"0x(7[ef]|5[56]|aa|ff)[0-9a-f]{10}\b", "ADDRESS"),
        (r"^getrandom\(" + STRING, 'getrandom("RANDOM"'),
        (r"(port=)(htons\([1-9]\d*\)|" + STRING + r"( /\* htons\(\d+\) \*/)?)", r"\1PORT"),
        (r"^((?:shm|sem|msg)(?:at|ctl|op|timedop|snd|rcv)\()\d+", r"\1ID"),
        (r"^((?:shm|sem|msg)get\(.* = )\d+", r"\1ID"),
        (r"^((?:add|request)_key\(.* = )\d+", r"\1KEY"),
        (r"^(keyctl\([^,]*, )[1-9]\d*,", r"\1KEY,"),
        (r"\b(st_ino|stx_ino|d_ino|d_off|stx_mnt_id)=\w+", r"\1=ID"),
        (r"(left |ru_.time=|stx_.time=|^(?:clock_gettime|gettimeofday)\(.*)\{tv_sec=.*?\}( /\*.*?\*/)?", r"\1{TIME}"),
        (r"\b(si_.time|st_.time|st_.time_nsec)=\d+( /\*.*?\*/)?", r"\1=TIME"),
        (r"\{tv_sec=1\d{9}, tv_nsec=\d+\} /\*.*?\*/", "TIME"),
        (r"\b(uptime|freeram|sharedram|bufferram|procs|f_bfree|f_bavail|f_ffree|ru_[a-z]+)=\d+", r"\1=N"),
        # A new thread that ends before strace looks has already cleared its id.
        (r"parent_tid=\[0\]", "parent_tid=[PID]"),
        (r"\b((?:shm|sem|msg)_.time)=[1-9]\d*", r"\1=TIME"),
        (r"^(.*adjtime.*?offset=).*(, tick=)", r"\1TIME\2"),
        (r"^(times?\().*", lambda call: re.sub(r"\d+( /\*.*?\*/)?", "N", call[0])),
        (r"^(name_to_handle_at.*f_handle=)" + STRING, r'\1"ID"'),
        # Under -X raw, strace drops the 0 that stands for AT_STATX_SYNC_AS_STAT.
        (r'^(statx\(\S+, \S+, )(?=[|,])', r"\g<1>0"),
        (r"<(socket|pipe):\[\d+\]>", r"<\1:[ID]>"),
        (r"</proc/\d+/", "</proc/PID/"),
        (r"loads=\[.*?\]", "loads=N"),
    ]
]
PID_PLACES = re.compile(
    r"^(?:clone3?|v?fork|wait4|waitpid|get(?:pid|ppid|tid|pgrp)|set_tid_address|t?g?kill|rt_sig(?:queueinfo|return)|pidfd_open|kcmp)\(.*"
    r"|(?:p|tg)id=\d+|(FUTEX_WAIT_BITSET|0x109).*"
)


def mask(line, pids):
    for pattern, replacement in MASKS:
        line = pattern.sub(replacement, line)
    hide = lambda number: "PID" if number[0] in pids else number[0]
    line = PID_PLACES.sub(lambda place: re.sub(r"(?<![\w|-])\d+\b", hide, place[0]), line)
    return re.sub(r"^(getp(?:pid|grp)\(\) = )\d+", r"\1PID", line)


def files_by_pid(prefix):
    return {path[len(prefix) + 1 :]: path for path in glob.glob(glob.escape(prefix) + ".*")}


def read_trace(prefix, pids):
    """The lines of each thread, keyed by its place in the tree of forks."""
    lines = {}
    for pid, path in files_by_pid(prefix).items():
        with open(path, encoding="ascii") as file:
            lines[pid] = HALVES.sub(r"\2\n\1", file.read()).splitlines()
    forked = re.compile(r"(?:clone3?|v?fork)\(.*= (\d+)$")
    children = {
        pid: [match[1] for match in map(forked.match, own) if match] for pid, own in lines.items()
    }
    roots = set(lines).difference(*children.values())
    if len(roots) != 1:
        sys.exit(f"{prefix}: {len(roots)} threads have no parent in the trace")
    threads = {}
    pending = [((), roots.pop())]
    while pending:
        place, pid = pending.pop()
        threads[place] = [mask(line, pids) for line in lines.get(pid, [])]
        pending += [(place + (i,), child) for i, child in enumerate(children.get(pid, []))]
    return threads


def parse_list(tokens, closer=None):
    """Comma-separated items, each a list of texts and of (bracket, items) groups."""
    items = [[]]
    for token in tokens:
        if token == closer:
            break
        if token == ",":
            items.append([])
        elif token in CLOSERS:
            items[-1].append((token, parse_list(tokens, CLOSERS[token])))
        elif token.strip():
            items[-1].append(token.strip())
    return items


def parse(text):
    return parse_list(iter(TOKEN.findall(text)))


def unquote(literal):
    return literal[1:-1].encode().decode("unicode_escape")


def says_no_more(ours, theirs):
    """Whether one item of ours is theirs, or a plainer form of it."""
    if ours == theirs:
        return True
    if not ours or not theirs:
        return False
    if all(isinstance(part, str) for part in ours):
        name, _, value = " ".join(ours).rpartition("=")
        if ADDRESS.fullmatch(value) and str(theirs[0]).startswith(name):
            # A bare number may stand only for something that strace followed a pointer to.
            pointed = any(isinstance(part, tuple) or part[0] == '"' for part in theirs)
            return pointed or theirs[0] == ours[0]
    if ours[-1] == "..." and len(ours) > 1 and str(ours[-2]).startswith('"'):
        whole = theirs[len(ours) - 2] if len(theirs) > len(ours) - 2 else ""
        return str(whole).startswith('"') and unquote(whole).startswith(unquote(ours[-2]))
    return len(ours) == len(theirs) and all(map(part_says_no_more, ours, theirs))


def part_says_no_more(ours, theirs):
    if isinstance(ours, str) or isinstance(theirs, str) or ours[0] != theirs[0]:
        return ours == theirs
    shown = [item for item in ours[1] if item[:1] != ["..."]]
    if ours[0] == "{":
        rest = iter(theirs[1])
        return all(any(says_no_more(item, other) for other in rest) for item in shown)
    complete = len(shown) == len(theirs[1]) or len(shown) < len(ours[1])
    return complete and all(map(says_no_more, shown, theirs[1]))


def is_left_undecoded(ours, theirs):
    """Whether ours has as bytes, or lacks the end of, what only the BPF capture gets all of."""
    same_call = name_of(ours) == name_of(theirs) and ours.endswith(theirs.rpartition(") = ")[2])
    return same_call and any(re.search(a, theirs) and re.search(b, ours) for a, b in UNDECODED)


def judge(ours, theirs):
    if ours == theirs:
        return "identical"
    # The page of an input was absent at entry.
    if ours.replace(" /* as of the return */", "") == theirs:
        return "plainer"
    if any(re.search(their, theirs) and re.search(our, ours) for their, our in SHORTFALLS):
        return "known"
    if has_only_newer_names(ours, theirs):
        return "newer"
    if has_newer_name(ours) and judge_parts(fold(ours), fold(theirs)) == "plainer":
        return "plainer"
    return judge_parts(ours, theirs)


def judge_parts(ours, theirs):
    mine, other = CALL.match(ours), CALL.match(theirs)
    if not mine or not other:
        # Of two children that end together, either may be the first.
        if ours.startswith("--- SIGCHLD") and CHILD_STATUS.sub("", ours) == CHILD_STATUS.sub("", theirs):
            return "unpaired"
        return "plainer" if says_no_more(parse(ours)[0], parse(theirs)[0]) else "wrong"
    same_result = other[3] == mine[3] or other[3].startswith(mine[3] + " (")
    my_items, their_items = parse(mine[2]), parse(other[2])
    same_arguments = not mine[2] and mine[1] == "rt_sigreturn" or (
        len(my_items) == len(their_items) and all(map(says_no_more, my_items, their_items))
    )
    if same_result and same_arguments:
        return "plainer"
    if same_result and NEWER_STRUCTS.match(ours) and all(map(says_no_more, their_items, my_items)):
        return "newer"
    if has_newer_name(ours) and judge(fold(ours), fold(theirs)) == "plainer":
        return "plainer"
    return "unpaired" if races(theirs) else "wrong"


def name_of(line):
    return re.match(r"--- \w+|\+\+\+|\w*", line)[0]


def races(line):
    return line.startswith("---") or name_of(line) in RACY and not REFUSED.search(line)


def compare_stream(theirs, ours):
    """Yields a verdict, their line and our line."""
    names = difflib.SequenceMatcher(
        None, list(map(name_of, theirs)), list(map(name_of, ours)), autojunk=False
    )
    for kind, start, end, our_start, our_end in names.get_opcodes():
        pairs = itertools.zip_longest(theirs[start:end], ours[our_start:our_end], fillvalue="")
        for their_line, our_line in pairs:
            if kind == "equal":
                verdict = judge(our_line, their_line)
            else:
                verdict = "unpaired" if races(their_line or our_line) else "wrong"
            yield verdict, their_line, our_line


def split_streams(lines):
    """A signal, and the calls that follow from it, can fall between any two other calls."""
    streams = collections.defaultdict(list)
    for line in lines:
        streams[(name_of(line), "WNOHANG" in line) if races(line) else None].append(line)
    return streams


def compare_thread(theirs, ours):
    theirs, ours = split_streams(theirs), split_streams(ours)
    for key in {**theirs, **ours}:
        yield from compare_stream(theirs[key], ours[key])


def family_of(lines):
    """The family whose program a child of the workload runs, if any."""
    found = (re.match(r'execve\("[^"]*/family_([\w-]+)"', line) for line in lines)
    return next((match[1] for match in found if match), None)


def summary(counts):
    verdicts = ("identical", "plainer", "newer", "known", "unpaired", "wrong")
    return f"{sum(counts.values())} lines: " + ", ".join(f"{counts[v]} {v}" for v in verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strace", help="the prefix of strace's files")
    parser.add_argument("systrail", help="the prefix of systrail's files")
    parser.add_argument("--identical", type=float, default=0, help="the least share, in percent")
    parser.add_argument("--undecoded", action="store_true", help="allow the lines in UNDECODED")
    parser.add_argument("--each", action="store_true", help="give the figures of each family")
    parser.add_argument("--verbose", action="store_true", help="show every line that differs")
    options = parser.parse_args()

    # A size may happen to equal a pid of one run, and must then be masked in both.
    pids = {*files_by_pid(options.systrail), *files_by_pid(options.strace)}
    ours, theirs = read_trace(options.systrail, pids), read_trace(options.strace, pids)
    counts = collections.Counter()
    families = collections.defaultdict(collections.Counter)
    for place in sorted({*ours, *theirs}):
        family = family_of(theirs.get(place[:1], []))
        for verdict, their_line, our_line in compare_thread(theirs.get(place, []), ours.get(place, [])):
            if verdict == "wrong" and options.undecoded and is_left_undecoded(our_line, their_line):
                verdict = "plainer"
            counts[verdict] += 1
            families[family][verdict] += 1
            if verdict == "wrong" or options.verbose and verdict != "identical":
                print(f"{verdict}:\n  strace:   {their_line}\n  systrail: {our_line}")
    for family, own in families.items():
        if options.each and family:
            print(f"{family}: {summary(own)}")
    print(summary(counts))
    paired = sum(counts.values()) - counts["unpaired"] - counts["newer"]
    return int(counts["wrong"] > 0 or 100 * counts["identical"] < options.identical * paired)


if __name__ == "__main__":
    sys.exit(main())
