"""One file an algorithm. To add one, write its file and list it here."""

from rlplay.agents import dqn, monte_carlo, q_learning, sarsa
from rlplay.agents.algorithm import Algorithm
from rlplay.errors import UserError, suggest

_MODULES = (
    monte_carlo,
    sarsa,
    q_learning,
    dqn,
)
ALGORITHMS: dict[str, Algorithm] = {module.ALGORITHM.name: module.ALGORITHM for module in _MODULES}
DEFAULT = q_learning.ALGORITHM.name


def find_algorithm(name: str) -> Algorithm:
    if name.lower() not in ALGORITHMS:
        raise UserError(f"{name}: no such algorithm. {suggest(name, ALGORITHMS)}")
    return ALGORITHMS[name.lower()]
