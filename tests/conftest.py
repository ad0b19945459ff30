import pytest


@pytest.fixture(autouse=True)
def private_state_folder(tmp_path, monkeypatch):
    """The app saves the last run on quit; tests must not replace the user's."""
    monkeypatch.setenv("RLPLAY_STATE", str(tmp_path / "state"))
