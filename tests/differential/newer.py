"""Tells a line that differs from an older strace's only by names that this strace lacks."""

import re
import sys
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include/syscalls"
VALUES = {
    name: int(value, 0) & 0xFFFFFFFFFFFFFFFF
    for name, value in re.findall(r"#define (\w+) \(?(-?\w+)", (HEADERS / "newest.h").read_text())
}
REQUESTS = set(re.findall(r"#define (\w+)", (HEADERS / "newest_requests.h").read_text()))
NO_NAME = re.compile(r" /\* [^/*]*(\?\?[^/*]*|_) \*/")
UNION = re.compile(r"(?:1<<)?\w+(?:\|(?:1<<)?\w+)*")
NUMBER = re.compile(r"0x[0-9a-f]+|\d+")
REPEATED = re.compile(r"(0x[0-9a-f]+) (?:/\* \1 \*/|\(\1\)$)")
# The type of a netlink message gives its flags their names.
COMMAND = re.compile(r"nlmsg_type=[^,]*")
REQUEST = re.compile(r"^(ioctl\([^,]*, (?:0x\w+ /\* )?)(_IOC\(.*?\)|\w+(?: or \w+)*)")


def fold_union(union):
    """The older names as they are, and then all else as one number."""
    names, number = [], 0
    for term in union[0].split("|"):
        if term in VALUES:
            number |= VALUES[term]
        elif term.removeprefix("1<<") in VALUES:
            number |= 1 << VALUES[term.removeprefix("1<<")]
        elif NUMBER.fullmatch(term):
            number |= int(term, 16 if "x" in term else 10)
        else:
            names.append(term)
    return "|".join(names + [hex(number)] * bool(number or not names))


def fold(line):
    return REPEATED.sub(r"\1", UNION.sub(fold_union, NO_NAME.sub("", line)))


def has_newer_name(text):
    return not VALUES.keys().isdisjoint(re.findall(r"\w+", text))


def has_only_newer_names(ours, theirs):
    request = REQUEST.match(ours)
    if request and REQUESTS.issuperset(request[2].split(" or ")):
        other = REQUEST.match(theirs)
        agrees = other and (other[2][0] == "_" or {*request[2].split()} & {*other[2].split()})
        return bool(agrees) and REQUEST.sub(r"\1", ours) == REQUEST.sub(r"\1", theirs)
    if not has_newer_name(ours):
        return False
    command = next((found for found in COMMAND.finditer(ours) if has_newer_name(found[0])), None)
    if not command:
        return fold(ours) == fold(theirs)
    same_result = ours.rpartition(") = ")[2] == theirs.rpartition(") = ")[2]
    return same_result and fold(theirs).startswith(fold(ours[: command.end()]))


if __name__ == "__main__":
    sys.stdout.writelines(map(fold, sys.stdin))
