"""Calls getppid from many kinds of places. Before each, it prints the stack as traceback has it."""
import asyncio
import json
import os
import threading
import traceback


def show():
    frames = reversed(traceback.extract_stack()[:-1])
    print(json.dumps([[frame.name, frame.filename, frame.lineno] for frame in frames]), flush=True)


def mark():
    return show() or os.getppid()


class Größe:
    def __init__(self):
        self.parent = self.计算(3)

    def 计算(self, depth):
        return self.计算(depth - 1) if depth else sorted([1], key=lambda item: mark())


def produce():
    yield 1
    try:
        raise ValueError
    except ValueError:
        yield [mark()
               for item in range(2)]


async def fetch():
    await asyncio.sleep(0)
    mark()


async def serve():
    await asyncio.gather(fetch())
    await asyncio.to_thread(mark)


def descend(depth):
    return descend(depth - 1) if depth else mark()


for turn in range(40):  # until the interpreter has specialised the calls
    Größe()
list(produce())
asyncio.run(serve())
descend(400)
exec(compile("a = 1\n" * 1500 + "\n" * 700 + "mark()", "long.py", "exec"))
thread = threading.Thread(target=mark)
thread.start()
thread.join()
if not os.fork():
    mark()
    os._exit(0)
os.wait()
