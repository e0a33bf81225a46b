"""A small service. It computes for a while, or with the word "hang" waits for ever."""
import os
import sys
import threading
import time

stock_lock = threading.Lock()


def checksum(order):
    total = 0
    for number in range(30000):
        total = (total * 31 + number + order) % 65521
    return total


def price(order):
    return sum(number * order for number in range(15000))


def ask_bank(line):
    return os.read(line, 4)


def refund():
    with stock_lock:
        ask_bank(os.pipe()[0])


def sell(order):
    with stock_lock:
        return checksum(order) + price(order)


def main():
    if "hang" in sys.argv:
        threading.Thread(target=refund).start()
        time.sleep(0.1)
    for order in range(400):
        sell(order)


main()
