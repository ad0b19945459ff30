"""Breakpoint expressions: checked when typed, then evaluated on thousands of steps at once. Never `eval`."""

import ast
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from rlplay.arrays import Bools, Records
from rlplay.errors import UserError, suggest
from rlplay.events import COPY, STEP
from rlplay.worlds.world import World

MAX_LENGTH = 500
READY_MADE = {
    "terminated or truncated": "an episode ends",
    "first_reward": "the run's first reward",
    "explored": "an exploring move",
    "greedy_changed": "a greedy action changes",
    "target_copied": "the target network is copied",
    "not_finite": "a value is not finite",
}
_RECORDED = (
    "step", "episode", "state", "action", "next_state", "reward", "terminated", "truncated", "explored",
    "td_error", "episode_return", "slipped", "greedy_changed",
)  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda value: np.abs(value),
    "min": lambda first, second, *more: reduce(np.minimum, (first, second, *more)),
    "max": lambda first, second, *more: reduce(np.maximum, (first, second, *more)),
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: lambda value: 1.0 * (value == 0),
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Is: operator.eq, ast.IsNot: operator.ne,
    ast.In: np.isin, ast.NotIn: lambda value, options: ~np.isin(value, options),
}  # fmt: skip


def variables(world: World) -> dict[str, Callable[[Records], Any]]:
    found: dict[str, Callable[[Records], Any]] = {name: operator.itemgetter(name) for name in _RECORDED}
    found["first_reward"] = lambda steps: (steps["reward"] != 0) & ~steps["rewarded_before"]
    found["target_copied"] = lambda steps: steps["beats"] >> COPY & 1
    found["not_finite"] = lambda steps: ~np.isfinite(steps["td_error"] + steps["reward"])
    if world.kind == "grid":
        found["row"] = lambda steps: world.coordinates[steps["state"], 0]
        found["col"] = lambda steps: world.coordinates[steps["state"], 1]
        found["next_row"] = lambda steps: world.coordinates[steps["next_state"], 0]
        found["next_col"] = lambda steps: world.coordinates[steps["next_state"], 1]
    return found


class _Columns(SimpleEval):  # type: ignore[misc]
    """Python's logic, applied to whole columns. Every value is a float, so that True + True is 2."""

    def __init__(self) -> None:
        super().__init__(operators=_OPERATORS, functions=_FUNCTIONS)
        usual = {kind: self.nodes[kind] for kind in (ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)}
        self.nodes = usual | {
            ast.Constant: lambda node: np.float64(node.value),
            ast.BoolOp: self._either,
            ast.Compare: self._compare,
            ast.IfExp: lambda node: np.where(*map(self._eval, (node.test, node.body, node.orelse))),
        }

    def _either(self, node: ast.BoolOp) -> Any:
        values = map(self._eval, node.values)
        if isinstance(node.op, ast.And):
            return reduce(lambda first, second: np.where(first, second, first), values)
        return reduce(lambda first, second: np.where(first, first, second), values)

    def _compare(self, node: ast.Compare) -> Any:
        left, result = self._eval(node.left), np.float64(1)
        for op, term in zip(node.ops, node.comparators, strict=True):
            listed = isinstance(op, ast.In | ast.NotIn) and isinstance(term, ast.Tuple | ast.List | ast.Set)
            right = [float(self._eval(option)) for option in term.elts] if listed else self._eval(term)  # type: ignore[attr-defined]
            left, result = right, result * _OPERATORS[type(op)](left, right)
        return result


class Breakpoint:
    def __init__(self, text: str, world: World) -> None:
        self.text, self._world = text.strip(), world
        if len(self.text) > MAX_LENGTH:
            raise UserError(f"A breakpoint can have up to {MAX_LENGTH} characters. Use several shorter ones.")
        try:
            self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cure = "Compare with ==" if "=" in self.text.replace("==", "") else "Write a condition"
            cause = getattr(error, "msg", "not an expression")
            raise self._fault(f"{cause}. {cure}, as in reward == -100") from None
        self._variables, self._evaluator = variables(world), _Columns()
        self._used = self._check()
        try:
            self.hits(np.zeros(2, STEP))
        except Exception:  # simpleeval and NumPy have many ways to say no
            raise self._fault(
                "use only arithmetic, comparisons, and, or, not, abs(x), min(x, y) and max(x, y)"
            ) from None

    @property
    def needs_events(self) -> bool:
        return "greedy_changed" in self._used

    def hits(self, steps: Records) -> Bools:
        self._evaluator.names = {name: self._variables[name](steps).astype(np.float64) for name in self._used}
        with np.errstate(all="ignore"):
            truth = np.asarray(self._evaluator.eval(self.text, previously_parsed=self._tree), np.float64) != 0
        return np.broadcast_to(truth, len(steps))

    def _fault(self, cause: str) -> UserError:
        return UserError(f"Breakpoint {self.text!r}: {cause.rstrip('.')}{'' if cause.endswith('?') else '.'}")

    def _check(self) -> set[str]:
        """Turn labels into numbers, and return the variables in use."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Compare):
                self._number_labels(node)
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Constant) and not isinstance(node.value, int | float):
                raise self._fault(
                    f"{node.value!r} is not a number. Names compare with state, next_state or action"
                )
        names = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name)} - set(_FUNCTIONS)
        if unknown := sorted(names - set(self._variables)):
            raise self._fault(f"unknown name '{unknown[0]}'. {suggest(unknown[0], self._variables)}")
        return names

    def _number_labels(self, node: ast.Compare) -> None:
        terms = [node.left, *node.comparators]
        names = {term.id for term in terms if isinstance(term, ast.Name)}
        if not names & {"action", "state", "next_state"}:
            return
        for index, (op, term) in enumerate(zip([None, *node.ops], terms, strict=True)):
            if isinstance(op, ast.In | ast.NotIn) and isinstance(term, ast.Tuple | ast.List | ast.Set):
                term.elts = [self._numbered(option, "action" in names) for option in term.elts]
            else:
                terms[index] = self._numbered(term, "action" in names)
        node.left, *node.comparators = terms

    def _numbered(self, term: ast.expr, is_action: bool) -> ast.expr:
        world = self._world
        if isinstance(term, ast.Tuple):
            label = ",".join(ast.unparse(part) for part in term.elts)
        elif isinstance(term, ast.Constant) and isinstance(term.value, str):
            label = term.value
        else:
            return term
        if is_action:
            known = {name: a for names in (world.actions, world.action_names) for a, name in enumerate(names)}
            if label not in known:
                raise self._fault(f"no action is called {label!r}. {suggest(label, known)}")
            return ast.Constant(known[label])
        state = next((state for state in range(world.n_states) if world.label(state) == label), None)
        if state is None:
            raise self._fault(f"no state is called {label!r}. Their names look like {world.label(0)!r}")
        return ast.Constant(state)


def find_hit(breakpoints: Iterable[Breakpoint], steps: Records, last: bool = False) -> tuple[int, str] | None:
    """The first (or last) of these steps at which any is true, and its text."""
    found = [
        (int(hits[-1 if last else 0]), point.text)
        for point in breakpoints
        if len(hits := steps["step"][point.hits(steps)])
    ]
    return (max if last else min)(found, key=operator.itemgetter(0), default=None)
