import os
import shutil
import sys
import time
from pathlib import Path

import pytest

import rlplay
from rlplay.engine import build, compiler
from rlplay.engine.state import same
from tests.agents.helpers import run_of


@pytest.fixture
def use_cache(monkeypatch):
    """Acts like a new process with that cache folder."""

    def use(folder):
        monkeypatch.setenv("RLPLAY_CACHE", str(folder))
        monkeypatch.setattr(compiler, "_loops", {})
        compiler.cache_folder.cache_clear()

    yield use
    compiler.cache_folder.cache_clear()


@pytest.fixture(scope="module")
def good_file():
    return trained("compiled").fast.loop.path


def trained(mode):
    run = run_of("cliff", "q-learning", mode)
    run.advance(2000)
    return run


@pytest.mark.parametrize(
    "file", ["agents/sarsa.py", "parts/values.py", "engine/loop.py", "worlds/gym/cart_pole.py", "events.py"]
)
def test_an_edited_source_changes_the_cache_key(file, tmp_path, monkeypatch):
    package = shutil.copytree(
        Path(rlplay.__file__).parent, tmp_path / "rlplay", ignore=lambda *_: ["__pycache__"]
    )
    loop = run_of("cliff", "sarsa").fast.loop
    monkeypatch.setattr(compiler, "SOURCE", compiler.source_digest(package))
    before = loop.path
    with (package / file).open("a") as source:
        source.write("pass\n")
    monkeypatch.setattr(compiler, "SOURCE", compiler.source_digest(package))
    assert loop.path != before


def test_code_is_not_compiled_from_source_other_than_what_is_running(use_cache, tmp_path, monkeypatch):
    use_cache(tmp_path)
    monkeypatch.setattr(compiler, "SOURCE", "an earlier version")
    loop = run_of("cliff", "sarsa").fast.loop
    loop.wait()
    assert loop.failure and "Start it again" in loop.path.with_suffix(".log").read_text()
    assert not loop.path.exists()


def test_cached_code_is_used_without_a_compiler(good_file, use_cache, tmp_path, monkeypatch):
    shutil.copy(good_file, tmp_path)
    use_cache(tmp_path)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert same(trained("compiled").snapshot(), trained("interpreted").snapshot())


@pytest.mark.parametrize("damage", ["cut short", "one bit"])
def test_damaged_code_is_made_again(damage, good_file, use_cache, tmp_path):
    data = bytearray(good_file.read_bytes())
    data[len(data) // 4] ^= 1
    (tmp_path / good_file.name).write_bytes(data if damage == "one bit" else data[:20])
    use_cache(tmp_path)
    assert same(trained("compiled").snapshot(), trained("interpreted").snapshot())


def test_a_cache_that_cannot_be_written_is_replaced_by_a_temporary_one(use_cache, tmp_path):
    (tmp_path / "file").touch()
    use_cache(tmp_path / "file" / "cache")
    assert same(trained("compiled").snapshot(), trained("interpreted").snapshot())


def test_without_a_compiler_the_interpreter_does_the_job(use_cache, tmp_path, monkeypatch):
    use_cache(tmp_path)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    run = run_of("cliff", "q-learning", "auto")
    run.fast.loop.wait()
    run.advance(2000)
    assert "could not start" in run.fast.loop.failure
    assert same(run.snapshot(), trained("interpreted").snapshot())


def test_only_old_files_of_our_own_are_swept_away(tmp_path):
    old, new, foreign = (
        tmp_path / name for name in ("a" * 24 + ".loop", "b" * 24 + ".loop", "c" * 24 + ".jpg")
    )
    for path in (old, new, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, time.time() - build.KEEP_SECONDS - 60))
    build.sweep(tmp_path)
    assert set(tmp_path.iterdir()) == {new, foreign}
