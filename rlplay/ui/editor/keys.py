"""The editor's keys, from which its help is made."""

from dataclasses import replace

from textual.binding import Binding, BindingType

from rlplay.ui.screens.help import Section, keys_of

_PAINTING = [
    Binding("up,k", "move(-1, 0)", "Move the cursor", key_display="arrows, hjkl"),
    Binding("down,j", "move(1, 0)"),
    Binding("left,h", "move(0, -1)"),
    Binding("right,l", "move(0, 1)"),
    Binding("pageup", "move(-10, 0)", "Ten rows", key_display="page up, down"),
    Binding("pagedown", "move(10, 0)"),
    Binding("home", "move(0, -1000000000)", "The ends of the row", key_display="home, end"),
    Binding("end", "move(0, 1000000000)"),
    Binding("space,enter", "paint", "Paint with the tile in hand", key_display="space, enter"),
    Binding("shift+up", "draw(-1, 0)", "Paint while moving", key_display="shift+arrows"),
    Binding("shift+down", "draw(1, 0)"),
    Binding("shift+left", "draw(0, -1)"),
    Binding("shift+right", "draw(0, 1)"),
    Binding("x,delete,backspace", "erase", "Make the cell floor", key_display="x, delete"),
    Binding("1", "take(0)", "Take a tile from the list", key_display="1-9"),
    *(Binding(str(number), f"take({number - 1})") for number in range(2, 10)),
    Binding("tab", "next_tile(1)", "The next tile; with shift, the one before"),
    Binding("shift+tab", "next_tile(-1)"),
    Binding("i", "pick_up", "Take the tile under the cursor"),
    Binding("n", "payoff", "Take a number: an ending that pays it"),
    Binding("u,ctrl+z", "undo", "Undo", key_display="u, ctrl+z"),
    Binding("U,ctrl+y", "redo", "Redo", key_display="U, ctrl+y"),
]
_LEVEL = [
    Binding("r", "rules", "Set the name, the description and the rules"),
    Binding("t", "tile", "Change what the tile in hand does, or define a new one"),
    Binding("s", "size", "Resize the map"),
    Binding("g", "generate", "Generate a random maze or lake"),
    Binding("greater_than_sign", "stage(1)", "The next timed change, or the one before", key_display="> <"),
    Binding("less_than_sign", "stage(-1)"),
    Binding("ctrl+s", "save", "Save"),
    Binding("a", "save(True)", "Save as"),
    Binding("q,escape", "leave", "Leave", key_display="q, esc"),
]
_VIEW = [
    Binding("v", "plan", "Hide or show the optimal values and policy"),
    Binding("c", "checks", "Read all the findings"),
    Binding("left_square_bracket", "closer(-1)", "Zoom out or in", key_display="[ ]"),
    Binding("right_square_bracket", "closer(1)"),
    Binding("T", "app.switch_theme", "Light or dark theme"),
    Binding("question_mark", "help", "This help", key_display="?"),
]
# With priority a key acts as it is read, so that quick typing keeps its order.
KEYS: list[BindingType] = [replace(binding, priority=True) for binding in (*_PAINTING, *_LEVEL, *_VIEW)]

HELP: list[Section] = [
    (
        "Painting",
        [
            ("# . S G H C", "Paint that tile and take it. So does any symbol that is not a key below"),
            ("mouse", "Click or drag to paint; the right button erases; the wheel scrolls"),
            *keys_of(_PAINTING),
        ],
    ),
    ("The level", keys_of(_LEVEL)),
    ("The view", keys_of(_VIEW)),
]
HINTS = [
    ("space", "paint", "paint"),
    ("u", "undo", "undo"),
    ("r", "rules", "rules"),
    ("s", "size", "size"),
    ("g", "generate", "generate"),
    ("n", "number", "payoff"),
    ("t", "tile", "tile"),
    ("x", "erase", "erase"),
    ("a", "save as", "save(True)"),
    ("^s", "save", "save"),
    ("?", "help", "help"),
    ("q", "leave", "leave"),
]
