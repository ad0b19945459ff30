"""Whether one seed gives one run."""

import numpy as np

from rlplay.errors import UserError
from rlplay.worlds.foreign.instance import Answer
from rlplay.worlds.foreign.output import turn
from rlplay.worlds.foreign.world import ForeignWorld

STEPS = 1000
LONGEST_EPISODE = 200


def first_difference(world: ForeignWorld, seed: int) -> str:
    """Where two fresh instances part, given the same seeds and random actions. Empty if they never do."""
    world, chance = world.for_run(), np.random.default_rng(seed)
    requests, answers, time = list[int](), list[Answer](), LONGEST_EPISODE
    with turn(None):
        first = world.instance()
        try:
            for _ in range(STEPS):
                over = time >= min(world.max_steps or LONGEST_EPISODE, LONGEST_EPISODE) or answers[-1][2]
                if over:
                    request, time = -1 - int(chance.integers(2**31)), 0
                else:
                    request, time = int(chance.choice(np.flatnonzero(world.legal[answers[-1][1]]))), time + 1
                answers.append(first.answer(request))
                requests.append(request)
        except UserError:
            pass  # the run reports that itself; what came before can still be compared
        first.close()
        second, step = world.instance(), 0
        try:
            for request, answer in zip(requests, answers, strict=True):
                step += request >= 0
                if (again := second.answer(request)) != answer:
                    seen = (again[1], again[3]) != (answer[1], answer[3])
                    what = "observations" if seen else "rewards" if again[0] != answer[0] else "endings"
                    return f"different {what} from {'reset' if request < 0 else f'step {step:,}'}"
        except UserError:
            return f"an error at step {step:,} only the second time"
        finally:
            second.close()
    return ""
