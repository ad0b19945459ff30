"""How quickly the debugger moves through time, and what that costs: python -m benchmarks.rewind

Compiled code is made before any clock starts. Each figure is printed beside its target.
"""

import argparse
import random
import resource
import statistics
import sys
import time

from rlplay.debugger.breakpoints import Breakpoint
from rlplay.debugger.recipe import recipe
from rlplay.debugger.run import Run
from rlplay.debugger.session import Session, finish
from rlplay.study.training import Training

# world, algorithm, steps, and the targets in milliseconds for a step back and for going to any step
RUNS = {
    "table": ("FrozenLake8x8-v1", "q-learning", 10_000_000, 50, 250),
    "dqn": ("CartPole-v1", "dqn", 200_000, 100, 1000),
}
NEVER_TRUE = ("reward < -1000", "abs(td_error) > 1e9 and explored", "greedy_changed and reward < -1000")
RATE_STEPS = {"table": 30_000_000, "dqn": 50_000}
JUMPS = 30
STEPS_BACK_IN_A_ROW = 2500
MEMORY_STEPS = 1_000_000_000


def warm_run(name: str) -> Run:
    run = Run(recipe(*RUNS[name][:2]), "compiled")
    run.advance(10)
    run.advance(20, record=run.recorder(10))
    return run.twin()


class Stopwatch:
    def __init__(self, clock) -> None:
        self.clock, self.longest_pause = clock, 0.0

    def time(self, job, session=None) -> float:
        """Seconds to finish the job and, for a session, to have the moment ready."""
        started = latest = self.clock()
        for _ in job:
            now = self.clock()
            self.longest_pause, latest = max(self.longest_pause, now - latest), now
        if session:
            session.moment()
        return self.clock() - started


def report_times(what: str, seconds: list[float], target: int) -> None:
    median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    over = f"{sum(1000 * each > target for each in seconds)} of {len(seconds):,} over {target} ms"
    print(f"  {what:<44} median {median:6.1f} ms   worst {worst:6.1f} ms   {over}")


def moves(name: str, clock) -> None:
    *_, steps, back_target, jump_target = RUNS[name]
    session, watch, chance = Session(warm_run(name)), Stopwatch(clock), random.Random(0)
    finish(session.play(steps))
    in_a_row = [watch.time(session.previous_step(), session) for _ in range(STEPS_BACK_IN_A_ROW)]
    jumps, backs, beats = [], [], []
    for _ in range(JUMPS):
        jumps.append(watch.time(session.goto(chance.randrange(steps)), session))
        backs.append(watch.time(session.previous_step(), session))
        beats.append(watch.time(session.previous_beat(), session))
    in_a_row += [watch.time(session.previous_step(), session) for _ in range(STEPS_BACK_IN_A_ROW)]
    report_times("go to any step", jumps, jump_target)
    report_times("step back after a jump", backs, back_target)
    report_times("beat back", beats, back_target)
    report_times(f"step back, twice {STEPS_BACK_IN_A_ROW:,} in a row", in_a_row, back_target)
    print(f"  {'longest wait for a job to yield':<44} {1000 * watch.longest_pause:.1f} ms")


def rates(name: str, clock) -> None:
    steps = RATE_STEPS[name]

    def rate(in_session: bool, *texts: str) -> float:
        run = warm_run(name)
        points = [Breakpoint(text, run.world) for text in texts]
        if not in_session:
            return steps / Stopwatch(clock).time(Training(run, steps, breakpoints=points).slices())
        session = Session(run)
        session.breakpoints = points
        return steps / Stopwatch(clock).time(session.play(steps))

    run, started = warm_run(name), clock()
    run.advance(steps)
    bare = steps / (clock() - started)
    print(f"  {'Run.advance':<44} {bare:12,.0f} steps/s")
    for where, in_session in (("rlplay run", False), ("Session.play", True)):
        free = rate(in_session)
        print(f"  {where:<44} {free:12,.0f} steps/s   {free / bare:.2f} of Run.advance")
        for text in NEVER_TRUE:
            watched = rate(in_session, text)
            print(f"    {text:<42} {watched:12,.0f} steps/s   {watched / free:.2f} of that   target 0.20")


def memory() -> None:
    session = Session(warm_run("table"))
    finish(session.play(MEMORY_STEPS))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory after {session.run.step:,} tabular steps: {peak / 1e6:.0f} MB   target 500 MB")


def main(arguments: tuple[str, ...] | list[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*RUNS, "memory"])
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    options = parser.parse_args(arguments)
    clock = time.process_time if options.cpu else time.perf_counter
    # First, so that the peak is this run's alone.
    if options.only in (None, "memory"):
        memory()
    for name, (world, algorithm, steps, *_) in RUNS.items():
        if options.only in (None, name):
            print(f"{algorithm} on {world}, {steps:,} steps", flush=True)
            moves(name, clock)
            rates(name, clock)


if __name__ == "__main__":
    main(sys.argv[1:])
