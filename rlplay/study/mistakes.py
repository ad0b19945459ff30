"""Names the mistake behind a difference, where one of the usual ones gives exactly the same number."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rlplay.study.diff import Comparison, Difference
from rlplay.text import number


class Mistake(NamedTuple):
    code: str
    message: str


Guesses = Iterator[tuple[float, Mistake]]  # what the entry would have become

AT_THE_LIMIT = Mistake(
    "truncation-as-ending",
    "It treats the time limit as an ending. When t.truncated the episode stops, but s′ still has a future: "
    "go on from its value. Only t.terminated makes that 0.",
)


def likely_mistake(comparison: Comparison) -> Mistake | None:
    found, gamma = comparison.difference, comparison.reference.settings["gamma"]
    assert found
    if not found.mine:
        return Mistake("no-update", "It left this entry alone. Check which entry it writes to, and when.")
    if not found.reference:
        return Mistake(
            "extra-update", "The reference left this entry alone. Check which entry it writes to, and when."
        )
    returns = getattr(comparison.reference.agent, "episode", None) is not None
    with np.errstate(all="ignore"):
        for after, mistake in (
            *(_in_returns if returns else _in_one_step)(found, gamma),
            *_in_the_move(found),
        ):
            if abs(after - found.mine.after) <= found.tolerance:
                return mistake
    return None


def _moved(found: Difference, *targets: float) -> float:
    """The entry after a move towards each target, by the reference's step sizes."""
    assert found.reference
    rates = [update["rate"] for update in found.reference.updates]
    rates += rates[-1:] * (len(targets) - len(rates))
    moves = zip(targets, rates, strict=False)
    return reduce(
        lambda value, move: float(value + move[1] * (move[0] - value)), moves, found.reference.before
    )


def _in_one_step(found: Difference, gamma: float) -> Guesses:
    assert found.reference
    row, update = found.episode[-1], found.reference.updates[0]
    reward, following = row["reward"], found.q[row["next_state"]]
    legal = following[following > -np.inf]
    if row["terminated"]:
        for value in legal:
            message = (
                f"It bootstraps from a terminal state: it adds γ × {number(value)} from Q(s′,·), "
                "but nothing follows an ending. When t.terminated, the target is the reward alone."
            )
            yield _moved(found, reward + gamma * value), Mistake("terminal-bootstrap", message)
        return
    if row["truncated"]:
        yield _moved(found, reward), AT_THE_LIMIT
    message = (
        f"It uses max Q(s′,·) = {number(legal.max())} in place of the value of the next action. "
        "That is Q-learning's target; SARSA's follows the action really taken, even when that explores."
    )
    yield _moved(found, reward + gamma * legal.max()), Mistake("max-for-next-action", message)
    for value in legal:
        message = (
            f"It bootstraps from another action in s′, worth {number(value)}. Q-learning takes the best one; "
            "SARSA the very one that is taken at the next step."
        )
        yield _moved(found, reward + gamma * value), Mistake("other-next-action", message)
    yield _moved(found, reward + update["bootstrap"]), Mistake("no-discount", "It leaves out γ.")
    yield _moved(found, reward), Mistake("no-bootstrap", "Its target is the reward alone, without γ·Q(s′,…).")
    for value in found.q[row["state"]]:
        message = "It bootstraps from the state that it left, s, in place of the one that it reached, s′."
        yield _moved(found, reward + gamma * value), Mistake("same-state-bootstrap", message)


def _returns(episode: list[Any], entry: tuple[int, int], gamma: float, closing: float) -> list[float]:
    """The return that followed each visit to `entry`, latest first."""
    found, g = [], closing
    for row in reversed(episode):
        g = row["reward"] + gamma * g
        if (row["state"], row["action"]) == entry:
            found.append(g)
    return found


def _in_returns(found: Difference, gamma: float) -> Guesses:
    last = found.episode[-1]
    for closing in (found.q[last["next_state"]].max(), 0.0) if last["truncated"] else (0.0,):
        returns = _returns(found.episode, found.entry, gamma, closing)
        if not returns:
            return
        visits = f"This pair was visited {len(returns)} times in the episode."
        if last["truncated"] and closing == 0.0:
            assert found.reference
            yield _moved(found, *returns[-len(found.reference.updates) :]), AT_THE_LIMIT
        message = (
            f"It learns from the last visit in place of the first. {visits} The return from the first is "
            f"{number(returns[-1])}, and from the last {number(returns[0])}. "
            "Going backwards, the visit met first is the last one."
        )
        yield _moved(found, returns[0]), Mistake("last-visit", message)
        message = f"It learns from the first visit only. {visits} To compare with that, add -s visit=first."
        yield _moved(found, returns[-1]), Mistake("first-visit", message)
        message = f"It learns from every visit. {visits} To compare with that, add -s visit=every."
        assert found.reference
        if len(found.reference.updates) > 1:
            message = (
                "It takes the visits forwards, the reference backwards. With alpha=1/n they would agree."
            )
        for order in (returns, returns[::-1]):
            yield _moved(found, *order), Mistake("every-visit", message)
        undiscounted = _returns(found.episode, found.entry, 1.0, closing)[-1]
        yield _moved(found, undiscounted), Mistake("no-discount", "It leaves γ out of the return.")


def _in_the_move(found: Difference) -> Guesses:
    assert found.reference
    update = found.reference.updates[0]
    before, target, rate = update["before"], update["target"], update["rate"]
    yield target, Mistake("no-step-size", "It sets the value to the target, leaving out α.")
    yield (
        before + rate * target,
        Mistake("no-error-term", "It adds α × target, in place of α × (target − Q)."),
    )
    yield (
        before - rate * (target - before),
        Mistake("wrong-sign", "It moves away from the target: check the sign."),
    )
