"""Rewrites a user's agent into source whose compiled form gives exactly what Python gives, or else raises.

Numba accepts much that it then does differently: whole numbers wrap round, a variable never set reads as 0,
sums are added in another order. So only what is listed here is compiled, with checks put in. When one
trips, Python plays those steps again and has the last word.
"""

import ast
import copy
import math
import operator
import pickle
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rlplay import events
from rlplay.agents.own.adopted import CELL, Layout
from rlplay.agents.own.reading import MISSING, Function
from rlplay.agents.own.table import Table
from rlplay.compilable import MARKED
from rlplay.parts import exploration, values
from rlplay.parts.buffer import Buffer
from rlplay.parts.schedule import Schedule
from rlplay.randomness import Stream

_RECORDS = (events.Choice, events.Target, events.Transition)
_PARTS = (Table, Buffer, Schedule, Stream, values.ActionValues, exploration.EpsilonGreedy, events.Recorder)
_HELPERS = [marked for marked in MARKED if marked.__module__ in (values.__name__, exploration.__name__)]
_EXACT = (range, len, min, max, abs, float, bool, enumerate, math.isfinite, math.isinf, math.isnan)
_SEARCHES = {"max": np.max, "min": np.min, "argmax": np.argmax, "argmin": np.argmin}
_ARRAY_EXACT = (np.abs, np.isfinite, np.isinf)
_FINITE = (math.sqrt, math.exp, math.log, math.sin, math.cos, math.tanh, np.sqrt)
_WHOLE = (int, math.floor, math.ceil)
_CALLABLE = (*_RECORDS, *_HELPERS, *_EXACT, *_ARRAY_EXACT, *_FINITE, *_WHOLE)
_METHODS = {"fill", *(name for part in _PARTS for name in vars(part))}
_SYNTAX = (
    ast.If, ast.While, ast.Return, ast.Pass, ast.Break, ast.Continue, ast.Expr, ast.IfExp, ast.Tuple,
    ast.Slice, ast.Constant, ast.BoolOp, ast.boolop, ast.expr_context, ast.Eq, ast.NotEq, ast.Lt, ast.LtE,
    ast.Gt, ast.GtE,
)  # fmt: skip
_OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
# Numba refers to a larger array by its address, which would mean nothing in the process that runs the code.
_MOST_CONSTANT_BYTES = 500_000
_ARRAY_TYPES = (np.float64, np.int64, np.bool_)


class NotPortable(Exception):
    pass


class Portable(NamedTuple):
    """All that the compiling process needs. It never runs the user's file."""

    source: str
    constants: dict[str, Any]
    fields: tuple[str, ...]
    seen: tuple[str, ...]
    methods: tuple[str, ...]  # of the view; in the source each is `method_NAME`
    places: tuple[tuple[int, str], ...]  # a line of the source, and where in the user's file it comes from


def portable(agent: Any) -> Portable:
    layout: Layout = agent.own_layout
    for name, part in agent._asdict().items():
        if not (_is_constant(part) or type(part) in (*_PARTS, values.QTable)):
            kind = f"an array of {part.dtype}" if isinstance(part, np.ndarray) else f"a {type(part).__name__}"
            raise NotPortable(f"self.{name} is {kind}")
    constants: dict[str, Any] = {}
    helpers = {function: f"helper_{index}" for index, function in enumerate(layout.code.helpers)}
    named = {f"method_{name}": code for name, code in layout.code.methods.items()}
    named |= {helpers[function]: code for function, code in layout.code.helpers.items()}
    source, places = layout.view_source, []
    for name, code in named.items():
        tree = _Rewriter(code, layout, helpers, constants).function(name)
        text = ast.unparse(tree)
        for new, old in zip(_statements(ast.parse(text)), _statements(tree), strict=True):
            places.append((source.count("\n") + new.lineno, code.place(old)))
        source += text + "\n"
    return Portable(source, constants, layout.fields, (*layout.seen,), (*layout.code.methods,), (*places,))


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _is_constant(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype in _ARRAY_TYPES
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return (
        value is None
        or type(value) in (bool, float, *_ARRAY_TYPES)
        or (type(value) is int and abs(value) < 2**63)
    )


def _among(value: Any, things: tuple[Any, ...]) -> bool:
    return any(value is thing for thing in things)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


def _set(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name)], value)


class _Rewriter(ast.NodeTransformer):
    """A local `x` becomes `v_x`, with `has_x` to say that it is set. The checks are in `jit.careful`."""

    def __init__(
        self, code: Function, layout: Layout, helpers: dict[Any, str], constants: dict[str, Any]
    ) -> None:
        self.code, self.layout, self.helpers, self.constants = code, layout, helpers, constants
        self.arguments = [argument.arg for argument in code.tree.args.args]
        self.statement: ast.stmt = code.tree
        self.temporaries = 0

    def function(self, name: str) -> ast.stmt:
        tree = copy.deepcopy(self.code.tree)
        if tree.args.defaults or tree.args.vararg or tree.args.kwarg or tree.args.kwonlyargs:
            self.refuse("optional arguments")
        if tree.args.posonlyargs or hasattr(self.code.function, "__wrapped__"):
            self.refuse("this kind of function")
        unset = sorted(self.code.local_names - {*self.arguments})
        flags = [_set(f"has_{local}", ast.Constant(False)) for local in unset]
        tree.name, tree.decorator_list, tree.returns = name, [], None
        tree.args.args = [ast.arg(f"v_{argument}") for argument in self.arguments]
        tree.body = [*flags, *self.block(tree.body)]
        return ast.fix_missing_locations(tree)

    def refuse(self, what: str) -> NoReturn:
        raise NotPortable(f"{self.code.place(self.statement)} uses {what}")

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [new for statement in statements for new in self.visit(statement)]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.statement = node
            new = super().visit(node)
            return [ast.copy_location(each, node) for each in (new if isinstance(new, list) else [new])]
        if (value := self.code.outside(node)) is not MISSING:
            if not _is_constant(value) or len(pickle.dumps(value)) > _MOST_CONSTANT_BYTES:
                self.refuse(ast.unparse(node))
            return self.constant(value)
        return super().visit(node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SYNTAX):
            words = ast.unparse(node).split("\n")[0] or f"the operator {type(node).__name__}"
            self.refuse(words if len(words) < 40 else words[:39] + "…")
        return super().generic_visit(node)

    def constant(self, value: Any) -> ast.expr:
        self.constants[name := f"constant_{len(self.constants)}"] = value
        return ast.Name(name)

    def plain(self, node: ast.expr) -> ast.expr:
        return _call("plain", self.visit(node))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.code.local_names:
            self.refuse(f"{node.id}, which is not defined")
        local = ast.Name(f"v_{node.id}")
        return local if node.id in self.arguments else _call("if_set", local, ast.Name(f"has_{node.id}"))

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if node.attr in ("values", "table"):
            return self.visit(node.value) if node.attr == "values" else self.refuse(ast.unparse(node))
        if self.is_cell(node):
            return ast.Subscript(ast.Attribute(self.visit(node.value), node.attr + CELL), ast.Constant(0))
        return ast.Attribute(self.visit(node.value), node.attr)

    def is_cell(self, node: ast.Attribute) -> bool:
        return node.attr in self.layout.cells and [ast.unparse(node.value)] == self.arguments[:1]

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return ast.Subscript(_call("readable", self.visit(node.value)), self.visit(node.slice))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self.arithmetic(self.visit(node.left), node.op, self.visit(node.right))

    def arithmetic(self, left: ast.expr, sign: ast.operator, right: ast.expr) -> ast.expr:
        left, right = _call("plain", left), _call("plain", right)
        if isinstance(sign, ast.Pow):
            return _call("power", left, right)
        if type(sign) not in _OPERATORS:
            self.refuse(f"the operator {type(sign).__name__}")
        return _call("operate", self.constant(_OPERATORS[type(sign)]), left, right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Invert):
            self.refuse("the operator ~")
        operand = self.visit(node.operand)
        return ast.UnaryOp(node.op, operand if isinstance(node.op, ast.Not) else _call("signed", operand))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [*map(self.plain, node.comparators)]
        return ast.Compare(self.plain(node.left), [*map(self.visit, node.ops)], operands)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee, name = self.code.outside(node.func), ast.unparse(node.func)
        if node.keywords:
            self.refuse(f"a keyword argument to {name}")
        if search := self.search(node, callee):
            return search
        if isinstance(node.func, ast.Attribute) and callee is MISSING:
            if node.func.attr not in _METHODS and node.func.attr not in self.layout.code.methods:
                self.refuse(name)
            return ast.Call(self.visit(node.func), [*map(self.visit, node.args)], [])
        if _among(callee, (*self.helpers,)):
            return _call(self.helpers[callee], *map(self.visit, node.args))
        if not _among(callee, _CALLABLE):
            self.refuse(name)
        if _among(callee, (*_RECORDS, *_HELPERS)):
            return ast.Call(self.constant(callee), [*map(self.visit, node.args)], [])
        arguments = [_call("plain", _call("readable", self.visit(argument))) for argument in node.args]
        if _among(callee, (range, *_WHOLE)):
            arguments = [_call("integer" if callee is range else "small", each) for each in arguments]
        call = ast.Call(self.constant(callee), arguments, [])
        return _call("finite", call) if _among(callee, _FINITE) else call

    def search(self, node: ast.Call, callee: Any) -> ast.expr | None:
        """`np.max(row)` or `row.max()`, and the like."""
        for name, function in _SEARCHES.items():
            method = isinstance(node.func, ast.Attribute) and node.func.attr == name and callee is MISSING
            rows = [node.func.value, *node.args] if method else node.args  # type: ignore[attr-defined]
            if (callee is function or (method and name not in self.layout.code.methods)) and len(rows) == 1:
                return _call(f"row_{name}", _call("readable", self.visit(rows[0])))
        return None

    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return ast.Raise(ast.Name("RuntimeError"))

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.Assert(self.visit(node.test))

    def visit_For(self, node: ast.For) -> ast.stmt:
        item, items = self.temporary(), _call("readable", self.visit(node.iter))
        body = [ast.copy_location(each, node) for each in self.store(node.target, item)]
        return ast.For(item, items, body + self.block(node.body), self.block(node.orelse))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else [ast.Pass()]

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        value = self.temporary()
        first = _set(value.id, self.visit(node.value))
        return [first, *(each for target in node.targets for each in self.store(target, value))]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        target = node.target
        # Its place is worked out twice, and a call there, such as a random draw, could differ.
        if any(isinstance(part, ast.Call) for part in ast.walk(target)):
            self.refuse(f"a call within {ast.unparse(target)}")
        old = _call("scalar", self.visit(copy.deepcopy(target)))
        return self.store(target, self.arithmetic(old, node.op, self.visit(node.value)))

    def temporary(self) -> ast.Name:
        self.temporaries += 1
        return ast.Name(f"temporary_{self.temporaries}")

    def store(self, target: ast.expr, value: ast.expr) -> list[ast.stmt]:
        if isinstance(target, ast.Name):
            return [_set(f"v_{target.id}", value), _set(f"has_{target.id}", ast.Constant(True))]
        if isinstance(target, ast.Tuple):
            items = [self.temporary() for _ in target.elts]
            stores = (self.store(each, item) for each, item in zip(target.elts, items, strict=True))
            return [ast.Assign([ast.Tuple([*items])], value), *(each for store in stores for each in store)]
        if isinstance(target, ast.Attribute) and self.is_cell(target):
            cell = ast.Attribute(self.visit(target.value), target.attr + CELL)
            return [ast.Expr(_call("remember", cell, value))]
        if not isinstance(target, ast.Subscript):
            self.refuse(f"an assignment to {ast.unparse(target)}")
        base, index = target.value, target.slice
        if isinstance(base, ast.Subscript) and not isinstance(base.slice, ast.Tuple):
            index = ast.Tuple([base.slice, index])
            base = base.value
        item = self.temporary()
        first = _set(item.id, value)
        if any(isinstance(part, ast.Slice) for part in ast.walk(target)):
            return [first, ast.Assign([self.visit(target)], _call("small", item))]
        return [first, ast.Expr(_call("store", self.visit(base), self.visit(index), item))]
