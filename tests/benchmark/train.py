"""The Train screen: frames a second while it plays, and training speed beside the command line's."""

import time
from collections.abc import Iterator

import numpy as np
from benchmark.figures import Figure
from driving import click, find_button, open_window, pump, wait_until
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

from tutor.engine.run import Run
from tutor.lesson.classes import encode
from tutor.lesson.file import load
from tutor.lesson.model import Lesson

SECONDS = 1.2
VIEWS = [
    ("xor", "learnt"),
    ("spiral", "learnt"),
    ("sine", "learnt"),
    ("digits", "learnt"),
    ("digits", "noise"),
    ("digits", "trial"),
    ("iris", "weights"),
    ("iris", "surface"),
]


class Frames(QObject):
    """What the window has been painted with: places in the run, and lengths of the run."""

    def __init__(self, window):
        super().__init__(window)
        self.document, self.states = window.document, set()
        window.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.UpdateRequest:
            self.states.add((self.document.position, self.document.run.done))
        return False

    @property
    def places(self):
        return {place for place, _length in self.states}


def longest_wait(duration):
    """Run the event loop, and give the longest that a key would have waited, in seconds."""
    loop, pulse, beats = QEventLoop(), QTimer(interval=4), [time.perf_counter()]
    pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
    pulse.start()
    QTimer.singleShot(round(1000 * duration), loop.quit)
    loop.exec()
    return max(np.diff(beats))


def train_window(lesson, view="learnt", **options):
    window = open_window(lesson, **options)
    window.show_screen("train")
    window.screen_widget.board.pictures.choose(view)
    return window


def close(window):
    window.shut_down()
    window.deleteLater()
    pump()


def frames_a_second(lesson, view):
    window = train_window(lesson, view)
    window.document.go(window.document.run.done // 4)
    wait_until(lambda: window.screen_widget.board.settled)
    frames = Frames(window)
    click(find_button(window.screen_widget, "▶"))
    start = time.perf_counter()
    longest_wait(SECONDS)
    rate = len(frames.places) / (time.perf_counter() - start)
    close(window)
    return rate


def random_classes(rows, layers, **data):
    draw = np.random.default_rng(1)
    data |= {
        "inputs": draw.random((rows, layers[0])),
        "targets": encode(draw.integers(layers[-1], size=rows), layers[-1]),
        "test_rows": range(5, rows + 1, 5),
    }
    return Lesson.of({"network": {"layers": layers}, "data": data})


def speed_of(run, wait):
    """Presentations a second: the better of two turns, since other programs only ever slow it down."""
    speeds = []
    for _ in range(2):
        done, start = run.done, time.perf_counter()
        wait()
        speeds.append((run.done - done) / (time.perf_counter() - start))
    return max(speeds)


def unpaced(name, lesson):
    endless = lesson.changed(training={"tolerance": 0, "max_epochs": 10_000_000})
    alone, waits = Run(endless), []
    alone.advance()

    def advance():  # all that `train` does
        deadline = time.perf_counter() + SECONDS
        while time.perf_counter() < deadline:
            alone.advance()

    command_line = speed_of(alone, advance)
    window = train_window(endless, trained=False)
    click(find_button(window.screen_widget, "Full speed"))
    wait_until(lambda: window.screen_widget.board.results is not None)
    frames, start = Frames(window), time.perf_counter()
    shown = speed_of(window.document.run, lambda: waits.append(longest_wait(SECONDS)))
    took = time.perf_counter() - start
    yield Figure(
        f"Full speed on {name}, against the command line", 100 * shown / command_line, "%", at_least=70
    )
    yield Figure(f"Full speed on {name}: the window", len(frames.states) / took, "frames/s", at_least=30)
    yield Figure(f"Full speed on {name}: frames with newer weights", len(frames.places) / took, "frames/s")
    yield Figure(f"Full speed on {name}: the longest pause", 1000 * max(waits), "ms")
    close(window)


def measure() -> Iterator[Figure]:
    for lesson, view in VIEWS:
        yield Figure(
            f"Train screen playing {lesson} ({view})", frames_a_second(lesson, view), "frames/s", at_least=30
        )
    lessons = {
        "circles": load("circles"),
        "digits": load("digits"),
        "784-64-10": random_classes(1000, [784, 64, 10], glyph=[28, 28]),
        "100,000 rows": random_classes(100_000, [19, 16, 3]),
    }
    for name, lesson in lessons.items():
        yield from unpaced(name, lesson)
