"""Runs a user's agent so that a failure leaves the run whole, at the end of the step before."""

import sys
from contextlib import nullcontext, redirect_stdout
from typing import Any, NamedTuple

from rlplay.agents.own.faults import KEEP_IT, AlgorithmError, own_traceback
from rlplay.engine.loop import Orders, run_steps
from rlplay.engine.state import restore, snapshot
from rlplay.engine.stepper import Mode, Stepper


class _Parts(NamedTuple):
    world: Any
    agent: Any
    tally: Any


class GuardedStepper(Stepper):
    _in_python = False

    @property
    def compiled(self) -> bool:
        return super().compiled and not self._in_python

    def consider_compiling(self, steps_left: int) -> None:
        if self.mode == "compiled":
            self.loop.wait()
        else:
            super().consider_compiling(steps_left)

    def run(self, world: Any, agent: Any, tally: Any, record: Any, orders: Orders) -> None:
        if not orders.learning:  # the greedy policy is read from the table, without the user's code
            return super().run(world, agent, tally, record, orders)
        parts, code = _Parts(world, agent, tally), agent.own_layout.code
        start, first, outside = snapshot(parts), int(tally.place[0]["step"]), code.fingerprints()
        used = record.used.copy() if record.watching() else None

        def rewind() -> None:
            restore(parts, start)
            if used is not None:
                record.events[used[1] : record.used[1]] = 0
                record.used[:] = used

        if tripped := self.compiled:
            try:
                return super().run(*parts, record, orders)
            except Exception:  # Python decides whether this is an error, and has the traceback if it is
                rewind()
        self._in_python = True
        try:
            # Results alone go to stdout. The app has taken it over already.
            with redirect_stdout(sys.stderr) if self.mode != "background" else nullcontext():
                super().run(*parts, record, orders)
        except (Exception, SystemExit) as error:
            if (step := _failed_step(error)) is None:
                raise
            rewind()
            if step > first + 1 and code.fingerprints() == outside:
                self.run(*parts, record, orders._replace(until_step=step - 1))
            message = f"{type(agent).__name__} raised an error:\n{own_traceback(error)}"
            raise AlgorithmError(message, step) from None
        finally:
            self._in_python = False
        if tripped:
            self.loop.refuse("it has come to numbers beyond what compiled code is trusted with")
        if changed := [name for name, value in code.fingerprints().items() if value != outside[name]]:
            rewind()
            raise AlgorithmError(f"{changed[0]} changes as the agent runs. {KEEP_IT}", first + 1)


def stepper_for(arguments: tuple[Any, ...], mode: Mode) -> Stepper:
    return (GuardedStepper if hasattr(arguments[1], "own_layout") else Stepper)(arguments, mode)


def _failed_step(error: BaseException) -> int | None:
    """None if it was not the agent that failed."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code is not run_steps.__code__:
        trace = trace.tb_next
    inner = trace.tb_next if trace else None
    if not inner or not hasattr(inner.tb_frame.f_locals.get("self"), "own_layout"):
        return None
    return int(inner.tb_frame.f_locals["now"].step)
