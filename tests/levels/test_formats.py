"""Maps as people type, paste and save them."""

import pytest

from rlplay.errors import UserError
from rlplay.levelfile import read, read_text
from tests.levels.helpers import start_value, world_of


def cells(text, filename="level.txt", **tiles):
    """The map's rows, with a dot for any blank cell."""
    return [" ".join(cell or "." for cell in row) for row in read(text, filename, tiles).level.map.rows()]


def warnings(text, filename="level.txt", **tiles):
    return [remark.code for remark in read(text, filename, tiles).remarks if remark.severity == "warning"]


@pytest.mark.parametrize(
    "text",
    [
        "S.#\n..G",
        "\n\n  S.#  \n  ..G\n \n",
        "\tS.#\t\n\t..G",
        "S.#\r\n..G\r\n",
        "S.#\r..G",
        "S . #\n. . G",
        "S   .\xa0#\n.\t.   G",
        "S #\n  G",
        "S,.,#\n.,.,G",
        'S, ".", #\n"", ., G',
        "S;;#\n;;G",
        "S\t\t#\n\t\tG",
        "sep=;\nS;.;#;;\n;;;;\n.;.;G;;\n;;;;",
        "```text\nS.#\n..G\n```\n",
        '["S.#", "..G"]',
        "# mine\nMAP: list[str] = (\n  'S.#',  # top\n  '..G'\n)\n",
        '"4x4": [b"S.#", b"..G"],',
        '"S.#",\n"..G",\n',
        'grid = np.array([["S", ".", "#"],\n  [".", " ", "G"]], dtype=object)',
    ],
)
def test_one_map_in_many_forms(text):
    assert cells(text) == ["S . #", ". . G"]
    assert warnings(text) == []


@pytest.mark.parametrize("value", ['"S.#\\n..G"', '["S.#", "..G"]', '[["S", ".", "#"], [".", ".", "G"]]'])
def test_a_toml_map_is_text_or_a_list(value):
    assert cells(f"map = {value}", "LEVEL.TOML") == ["S . #", ". . G"]


def test_toml_is_recognised_under_notepads_suffix():
    assert world_of('gamma = 0.5\nmap = "S G"', "level.toml.txt").gamma == 0.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "level.csv"
    path.write_bytes("Labyrinthe d’été\r\n\r\n–1;s;;2,5\r\n".encode(encoding))
    world = world_of(read_text(path), path.name)
    assert world.name == "Labyrinthe d’été"
    assert start_value(world) == pytest.approx(0.9 * 2.5)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "sheet.xlsx").write_bytes(b"PK\x03\x04\0\0")
    (tmp_path / "huge.txt").write_bytes(b"." * (16 * 2**20 + 1))
    for name, cause in [
        ("no.txt", "no such"),
        ("", "cannot read"),
        ("sheet.xlsx", "not a text"),
        ("huge.txt", "16 MB"),
    ]:
        with pytest.raises(UserError, match=cause):
            read_text(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("S\n.\n-10", ["S", ".", "-10"]),
        ("  S\n0,5", ["S", "0,5"]),
        ("S . 0,5\n. . −1", ["S . 0,5", ". . −1"]),
        ('S,.,"0,5"', ["S . 0,5"]),
        ("S.\n12", ["S .", "1 2"]),
        ("#####\n#S G#\n#####", ["# # # # #", "# S . G #", "# # # # #"]),
        ("S  \n   \n #G", ["S . .", ". . .", ". # G"]),
        ("S   G", ["S . . . G"]),
    ],
)
def test_where_cells_begin_and_end(text, rows):
    assert cells(text) == rows


def test_digits_can_be_tiles():
    tiles = {"0": "floor", "1": "wall", "2": "start", "3": "goal"}
    for text in (
        "201\n003",
        "2 0 1\n0 0 3",
        "2,0,1\n0,0,3",
        "2.0 0.0 1.0\n0e+00 0.0 3.0",
        "[[2, 0, 1], [0, 0, 3]]",
        "[[2 0 1]\n [0 0 3]]",
    ):
        assert start_value(world_of(text, **tiles)) == -3


@pytest.mark.parametrize(
    ("text", "rows", "code"),
    [
        ("S,#,G\n,,", ["S # G", ". . ."], "empty-cells"),
        ("S,G,\n#,#,", ["S G .", "# # ."], "empty-cells"),
        (",S,.\n,.,G", [". S .", ". . G"], "empty-cells"),
        ("S.\n\n.G", ["S .", ". G"], "blank-line"),
        ("S # G", ["S # G"], "spaces"),
        ("# # #\nS   G", ["# # #", "S . G"], "spaces"),
        ("1,2,3\nS,.,G", ["1 2 3", "S . G"], "heading"),
    ],
)
def test_a_doubtful_reading_is_said_aloud(text, rows, code):
    assert cells(text) == rows
    assert warnings(text) == [code]
    assert len(world_of(text).warnings) == 1


def test_a_matrix_whose_ones_are_left_as_payoffs_gets_a_warning():
    assert warnings("S 0 1 G", **{"0": "floor"}) == ["payoff-or-wall"]


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("Week 2 maze\n\nS . G", "Week 2 maze", ""),
        ("# Week 2 maze\nS.G", "Week 2 maze", ""),
        ("HW 1\n\nS.G", "HW 1", ""),
        ("Maze, hard;;\n;;\nS;;G", "Maze, hard", ""),
        ("Maze\nby Kim\n\nS.G\n\nS marks the start", "Maze", "by Kim\nS marks the start"),
        ("S.G\n\nmade for week two", "level", "made for week two"),
    ],
)
def test_words_around_a_map(text, name, description):
    world = world_of(text)
    assert (world.name, world.description, cells(text)) == (name, description, ["S . G"])


@pytest.mark.parametrize("text", ["wxyz\nS..G", "wall,wall,lava\nS,.,G", "..xyz..\nS..G"])
def test_a_row_of_unknown_tiles_is_not_taken_for_a_title(text):
    with pytest.raises(UserError, match=r"level.txt:1:\d: unknown tile"):
        world_of(text)


def test_words_can_be_tiles():
    assert cells("wall,wall,lava\n\nS,.,G", wall="wall", lava="hole") == ["wall wall lava", "S . G"]


def test_pasted_code_is_never_run(tmp_path):
    with pytest.raises(UserError, match="is not a row"):
        world_of(f'["SFG", open("{tmp_path}/ran", "w")]')
    assert not list(tmp_path.iterdir())


def test_names_cannot_steer_the_terminal():
    world = world_of('name = "[/]\\u001b[2J"\ndescription = "\\u0007"\nmap = "S G"', "level.toml")
    assert (world.name, world.description) == ("[/]\ufffd[2J", "\ufffd")
