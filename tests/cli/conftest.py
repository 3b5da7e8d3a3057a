import pytest

from tests import run_astral


@pytest.fixture
def astral(tmp_path, monkeypatch):
    """Runs the command in this process, from `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = run_astral(arguments)
        assert result.exit_code == 0, result.output
        return result

    return run
