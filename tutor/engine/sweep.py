"""One lesson trained with many settings, on all cores. Each is an ordinary Run, as the debugger's is."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import groupby, product
from threading import Event
from typing import NamedTuple

from tutor import limits
from tutor.engine.run import Run
from tutor.errors import TutorError
from tutor.i18n import _
from tutor.lesson.editing import restarted_from, with_layers
from tutor.lesson.model import Lesson
from tutor.lesson.problems import placed

_BETWEEN_REPORTS = 0.1


class Trial(NamedTuple):
    """One run. `error` is its last whole epoch's, and `test_error` the held-out rows' mean E at its end."""

    rate: float
    momentum: float
    hidden: int | None
    seed: int
    outcome: str
    epochs: int
    error: float | None
    test_error: float | None


@dataclass(frozen=True)
class Sweep:
    """Every combination. Without `hidden` and `seeds`, all keep the lesson's own weights and edits."""

    lesson: Lesson
    rates: tuple[float, ...]
    momenta: tuple[float, ...]
    hidden: tuple[int, ...] = ()
    seeds: int = 0

    @classmethod
    def of(
        cls,
        lesson: Lesson,
        rates: Iterable[float] = (),
        momenta: Iterable[float] = (),
        hidden: Iterable[int] = (),
        seeds: int = 0,
    ) -> "Sweep":
        """An empty list keeps the lesson's value. Raises TutorError, whose place is the list at fault."""
        rates, momenta, hidden = (
            set(rates) or {lesson.training.rate},
            set(momenta) or {lesson.training.momentum},
            set(hidden),
        )
        if not isinstance(seeds, int) or seeds < 0:
            raise TutorError(_("should be a whole number"), "seeds")
        if (size := len(rates) * len(momenta) * max(1, len(hidden)) * max(1, seeds)) > limits.SWEEP_RUNS:
            cause = _("that makes {count} runs; the limit for one sweep is {limit}")
            raise TutorError(cause.format(count=size, limit=limits.SWEEP_RUNS))
        for place, values in (("rate", rates), ("momentum", momenta)):
            if not all(0 <= value < math.inf for value in values):
                raise TutorError(_("should be numbers from 0 up"), place)
        if not all(1 <= size < math.inf and size == int(size) for size in hidden):
            raise TutorError(_("should be whole numbers from 1 up"), "hidden")
        sweep = cls(
            lesson,
            tuple(sorted(value + 0.0 for value in map(float, rates))),
            tuple(sorted(value + 0.0 for value in map(float, momenta))),
            tuple(sorted(map(int, hidden))),
            seeds,
        )
        with placed("hidden"):
            sweep._start(*sweep._starts[-1])
        return sweep

    def __len__(self) -> int:
        return len(self.rates) * len(self.momenta) * len(self.sizes) * max(1, self.seeds)

    @property
    def sizes(self) -> tuple[int | None, ...]:
        """The hidden sizes that its trials name: None for a network without a hidden layer."""
        return self.hidden or self.lesson.network.layers[1:-1][:1] or (None,)

    @property
    def _starts(self) -> list[tuple[int | None, int]]:
        """Seeds change last, so that a sweep cut short has tried all settings about equally."""
        seeds = range(1, self.seeds + 1) or [self.lesson.network.seed]
        return [(hidden, seed) for seed in seeds for hidden in self.sizes]

    def _start(self, hidden: int | None, seed: int) -> Lesson:
        if self.hidden and hidden:
            first, *between, last = self.lesson.network.layers
            return with_layers(
                self.lesson, [first, *[hidden] * max(1, len(between)), last], network={"seed": seed}
            )
        return restarted_from(self.lesson, None, seed) if self.seeds else self.lesson

    def lesson_of(self, trial: Trial) -> Lesson:
        return _tuned(self._start(trial.hidden, trial.seed), trial.rate, trial.momentum)

    def describes(self, lesson: Lesson) -> bool:
        """Whether sweeping `lesson` would give the same results, as it does for this sweep's own runs."""
        try:
            mine, theirs = (
                _tuned(one._start(*one._starts[0]), 0, 0) for one in (self, replace(self, lesson=lesson))
            )
        except TutorError:
            return False
        return mine.runs_like(theirs)

    def run(
        self,
        progress: Callable[[Sequence[Trial]], object] = lambda trials: None,
        going_on: Callable[[], bool] = lambda: True,
        cores: int | None = None,
    ) -> list[Trial]:
        """The trials in order of their settings; those that have ended, if `going_on` turns false."""
        from numba import config  # slow to import

        cores = min(len(self), cores or config.NUMBA_NUM_THREADS)
        trials: list[Trial] = []
        stop, waiting = Event(), product(self._starts, self.rates, self.momenta)

        def work() -> None:
            start, lesson = None, self.lesson
            for wanted, rate, momentum in waiting:
                if wanted != start:
                    start, lesson = wanted, self._start(*wanted)
                run = Run(_tuned(lesson, rate, momentum))
                while not stop.is_set() and run.advance():
                    pass
                if run.outcome is None:
                    return
                trials.append(Trial(rate, momentum, *wanted, run.outcome, run.epochs, *_errors(run)))

        # Threads are enough: the kernel releases the interpreter's lock.
        with ThreadPoolExecutor(cores, "tutor-sweep") as pool:
            try:
                workers = [pool.submit(work) for _core in range(cores)]
                while going_on():
                    ended, left = wait(workers, _BETWEEN_REPORTS, FIRST_EXCEPTION)
                    for worker in ended:
                        worker.result()
                    if not left:
                        break
                    progress(trials)
            finally:
                stop.set()
        return in_order(trials)


def _tuned(lesson: Lesson, rate: float, momentum: float) -> Lesson:
    """Unchecked, since `Sweep.of` has checked both: a check takes longer than many a small run."""
    training = lesson.training.model_copy(update={"rate": rate, "momentum": momentum})
    return lesson.model_copy(update={"training": training})


def _errors(run: Run) -> list[float | None]:
    data, test_error = run.lesson.data, math.nan
    if data.test_rows and run.outcome != "diverged":
        each = run.machine_at(run.done).errors(data.x[data.held_out], data.t[data.held_out])
        test_error = float((each / len(each)).sum())
    error = float(errors[-1]) if len(errors := run.errors) else math.nan
    return [value if math.isfinite(value) else None for value in (error, test_error)]


def in_order(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial[:4])


class Summary(NamedTuple):
    """The runs of one setting. A failed run ranks after all others, so a median that falls on one is None."""

    rate: float
    momentum: float
    hidden: int | None
    runs: int
    converged: int
    out_of_epochs: int
    diverged: int
    median: float | None
    spread: float | None
    """The median distance of a run's epochs from `median`. It exists whenever that does."""
    error: float | None
    test_error: float | None
    typical: Trial
    """The middle run, by epochs and then by error."""

    @property
    def share(self) -> float:
        return self.converged / self.runs


def summarise(trials: Iterable[Trial]) -> list[Summary]:
    """`trials` are in order of their settings."""
    return [_summary(list(group)) for _setting, group in groupby(trials, lambda trial: trial[:3])]


def _summary(trials: list[Trial]) -> Summary:
    trials.sort(key=lambda trial: (_effort(trial), _error(trial, trial.error)))
    outcomes, efforts = Counter(trial.outcome for trial in trials), list(map(_effort, trials))
    middle = _median(efforts)
    return Summary(
        *trials[0][:3],
        len(trials),
        outcomes["converged"],
        outcomes["max_epochs"],
        outcomes["diverged"],
        middle,
        None if middle is None else _median(abs(effort - middle) for effort in efforts),
        _median(_error(trial, trial.error) for trial in trials),
        _median(_error(trial, trial.test_error) for trial in trials),
        trials[(len(trials) - 1) // 2],
    )


def _effort(trial: Trial) -> float:
    return trial.epochs if trial.outcome == "converged" else math.inf


def _error(trial: Trial, error: float | None) -> float:
    return math.inf if error is None or trial.outcome == "diverged" else error


def _median(values: Iterable[float]) -> float | None:
    middle = float(statistics.median(values))
    return middle if math.isfinite(middle) else None
