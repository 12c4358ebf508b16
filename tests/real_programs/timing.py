"""Times a client with and without the layer, for one row of a table.

All times are processor time. The sides of a round run at the same time, so that whatever else the
machine does falls on them alike. The side without the layer runs twice, which shows the noise.
"""

import contextlib
import ctypes
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from statistics import mean, median, stdev

from session import LAYER, require
from trial import Trial

STOPWATCH = "VK_LAYER_WHITTLE_stopwatch"
SIDES = {"without": STOPWATCH, "with": f"{STOPWATCH}:{LAYER}", "again": STOPWATCH}
PR_SET_CHILD_SUBREAPER = 36
SECONDS_PER_ROUND = 7  # a short run is noisier, and is repeated to fill this time
MOST_SECONDS_PER_ROUND = 80
STEADY_ERROR = 0.007  # of the mean, small enough to show a change of 3%
HEADING = """\
| Client | Driver | Creation, ms | With the layer | Speed-up | Run, s | With the layer | Change \
| Noise | Output |
|---|---|--:|--:|--:|--:|--:|--:|--:|---|"""


@dataclass(frozen=True)
class Sample:
    creation: float
    run: float
    output: bytes
    printed: str


def seconds_in_descendants() -> float:
    """A process counts once it has been waited for."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def take_sample(trial: Trial, side: str, number: int) -> Sample:
    # Chromium leaves the process that compiles its shaders an orphan, which is to become ours.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    session = trial.session(f"{side}-{number}", trial.settings())
    calls, log = session.folder / "calls", session.folder / "log"
    session.environment.update(
        VK_INSTANCE_LAYERS=SIDES[side], STOPWATCH_FILE=str(calls), VK_WHITTLE_LOG_FILE=str(log)
    )
    start = seconds_in_descendants()
    output = trial.client.run(session)
    run = seconds_in_descendants() - start
    require(calls.exists(), "the stopwatch saw no shader")
    require(log.exists() or side != "with", "the layer did not run")
    creation = sum(map(int, calls.read_bytes().split())) / 1e9
    return Sample(creation, run, output, log.read_text("utf-8") if side == "with" else "")


def is_steady(samples: list[Sample]) -> bool:
    runs = [each.run for each in samples]
    return len(runs) < 2 or stdev(runs) / len(runs) ** 0.5 < STEADY_ERROR * mean(runs)


def are_enough(samples: list[Sample], rounds: int, seconds: float) -> bool:
    per_round = SECONDS_PER_ROUND if is_steady(samples) else MOST_SECONDS_PER_ROUND
    return len(samples) >= rounds and seconds > per_round * rounds


def time_client(trial: Trial) -> str:
    samples: dict[str, list[Sample]] = {side: [] for side in SIDES}
    with ProcessPoolExecutor(len(SIDES)) as pool:
        start = time.monotonic()
        while not are_enough(samples["without"], trial.options.time, time.monotonic() - start):
            number = len(samples["without"])
            running = {side: pool.submit(take_sample, trial, side, number) for side in SIDES}
            for side, future in running.items():
                samples[side].append(future.result())
    expected = samples["without"][0].output
    verdicts = {trial.compare(expected, each.output, each.printed) for each in samples["with"]}
    # Not the least: Chromium now and then ends a quarter early.
    creation = {side: median(each.creation for each in samples[side]) for side in SIDES}
    run = {side: median(each.run for each in samples[side]) for side in SIDES}
    cells = [
        trial.client.name,
        trial.driver.name,
        f"{creation['without'] * 1000:.1f}",
        f"{creation['with'] * 1000:.1f}",
        f"{creation['without'] / creation['with']:.2f}x",
        f"{run['without']:.2f}",
        f"{run['with']:.2f}",
        f"{run['with'] / run['without'] - 1:+.1%}",
        f"{run['again'] / run['without'] - 1:+.1%}",
        max(verdicts),
    ]
    return f"| {' | '.join(cells)} |"
