from pathlib import Path

import pytest
from click.testing import CliRunner
from textual import events

from rlplay.catalog import bundled_levels, find
from rlplay.cli import main
from rlplay.ui.editor import EditorScreen
from rlplay.ui.theme import ThemedApp
from tests.editor.helpers import editing, until

SMALL = '# mine\nmap = """\nS . . G\n. . . .\n. . . .\n"""\n'


@pytest.fixture
def small():
    Path("a.toml").write_text(SMALL)
    return Path("a.toml")


async def test_values_and_faults_follow_the_brush(small):
    async with editing("a.toml") as user:
        assert "Optimal value -3 " in await user.sees()
        await user.press("right", "space")
        assert "Optimal value -5 " in await user.sees()
        await user.press("shift+down", "shift+down")
        assert user.map == ["S#.G", ".#..", ".#.."]
        assert "No route leads from the start to the goal" in await user.sees()
        await user.press("pageup", "left", "x")
        assert "The map has no start" in await user.sees()
        await user.press("end", "down", "S")
        assert "Optimal value -1 " in await user.sees()
        await user.press("u", "u", "ctrl+z", "U")
        assert user.map == ["S#.G", ".#..", ".#.."]


async def test_a_drag_paints_without_gaps_and_is_undone_whole(small):
    async with editing("a.toml") as user:
        await user.pilot.click("TileList", (5, 4))
        await user.pilot.mouse_down(offset=user.spot(1, 0))
        await user.pilot.hover(offset=user.spot(1, 3))
        await user.pilot.mouse_up(offset=user.spot(1, 3))
        await user.pilot.hover(offset=user.spot(2, 3))
        assert user.map == ["S..G", "HHHH", "...."]
        await user.pilot.click(offset=user.spot(1, 1), button=3)
        assert user.map[1] == "H.HH"
        await user.press("u", "u")
        assert user.map == ["S..G", "....", "...."]
        assert not user.bench.draft.modified


async def test_rules_numbers_and_own_tiles_reach_the_file():
    async with editing("new") as user:
        await user.fill("s", "1x4")
        await user.fill("r", gamma="2", wind="1")
        assert "gamma cannot be '2'" in await user.dialog()
        await user.fill(None, gamma="0.5")
        assert "the map has 4 columns" in await user.dialog()
        await user.fill(None, wind="", name="[/] mine")
        await user.press("S")
        await user.fill("t", symbol="m", reward="-3")
        await user.press("right", "space", "end")
        await user.fill("n", "40")
        await user.press("space", "ctrl+s")
        assert await user.saved() == Path("new.toml")
        # -3 + 0.5 × -1 + 0.25 × 40
        assert "Optimal value 6.5 " in await user.sees()
        assert "[/] mine" in await user.sees()
    assert '"start_value": 6.5' in CliRunner().invoke(main, ["check", "new.toml", "--json"]).stdout


async def test_a_text_level_is_saved_beside_itself_but_not_over_a_stranger():
    Path("a.txt").write_text("SwG\n...")
    Path("a.toml").write_text("precious")
    async with editing("a.txt", w="wall") as user:
        await user.press("ctrl+s")
        assert "a.toml already exists" in await user.dialog()
        await user.press("enter")
        await until(lambda: user.app.screen.query("Input"))
        await user.fill(None, "b")
        assert await user.saved() == Path("b.toml")
    assert (Path("a.txt").read_text(), Path("a.toml").read_text()) == ("SwG\n...", "precious")
    assert find("b.toml").open().n_states == 5


async def test_a_file_changed_elsewhere_is_overwritten_only_on_request(small):
    async with editing("a.toml") as user:
        await user.press("down", "H", "ctrl+s")
        await user.saved()
        small.write_text("theirs")
        await user.press("C", "ctrl+s")
        assert "changed elsewhere" in await user.dialog()
        await user.press("escape", "ctrl+s")
        await user.dialog()
        assert small.read_text() == "theirs"
        await user.press("down", "enter")
        await user.saved()
    assert small.read_text().startswith("# mine\n") and "\nC . . .\n" in small.read_text()


@pytest.mark.parametrize("key", ["q", "ctrl+q"])
async def test_leaving_asks_before_dropping_edits(small, key):
    async with editing("a.toml") as user:
        await user.press("down", "#", key)
        assert "unsaved edits" in await user.dialog()
        await user.press("escape", key)
        await user.dialog()
        assert user.app.return_code is None
        await user.press("down", "enter")
        await until(lambda: user.app.return_code == 0)
    assert small.read_text() == SMALL


async def test_the_screen_answers_with_the_copy_it_saved():
    original, answers, app = bundled_levels()["blocking-maze"].read_text(), [], ThemedApp()
    async with app.run_test() as pilot:
        await app.push_screen(EditorScreen(find("blocking-maze")), answers.append)
        await pilot.press("q")
        await until(lambda: answers)
        await app.push_screen(EditorScreen(find("blocking-maze")), answers.append)
        await pilot.press("greater_than_sign", "H", "q", "enter")
        await until(lambda: len(answers) == 2)
    assert answers == [None, Path("my-blocking-maze.toml")]
    world = find("my-blocking-maze.toml").open()
    assert (world.terminal[0], world.changes[0].world.terminal[0]) == (False, True)
    assert bundled_levels()["blocking-maze"].read_text() == original


async def test_an_unfinished_level_can_be_saved_and_opened_again(small):
    async with editing("a.toml") as user:
        await user.press("x", "ctrl+s")
        await user.saved()
    async with editing("a.toml", size=(20, 6)) as user:
        await user.pilot.resize_terminal(120, 40)
        assert "no start" in await user.sees()
        await user.press("g", "enter")
        await until(lambda: user.bench.draft.modified)
        assert "No faults found" in await user.sees()


async def test_a_large_map_ends_up_with_the_values_of_its_last_edit():
    Path("a.txt").write_text("\n".join(["S" + "." * 99, *["." * 100] * 98, "." * 99 + "G"]))
    async with editing("a.txt") as user:
        await user.press("end", "G", "left", "G", "left_square_bracket")
        assert "Optimal value -98 " in await user.sees()


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("student", "text editor"),
        ("CartPole-v1", "rlplay edit my-level.toml"),
        ("nowhere/a.toml", "Make it first"),
        ("odd.txt", "--tile w=wall"),
        ("cliff", "needs a terminal"),
    ],
)
def test_what_cannot_be_edited_is_refused_with_a_cure(name, cure):
    Path("odd.txt").write_text("SwG")
    result = CliRunner().invoke(main, ["edit", name])
    assert result.exit_code == 2 and cure in result.stderr


async def test_keys_typed_in_a_burst_keep_their_order(small):
    async with editing("a.toml") as user:
        for key in ("down", "number_sign", "right", "H", "right", "C", "a", "b", "enter"):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        assert await user.saved() == Path("b.toml")
        assert user.map == ["S..G", "#HC.", "...."]
