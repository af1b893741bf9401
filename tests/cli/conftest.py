import pytest

pytest.register_assert_rewrite("support", "looms", "datasets", "scope_viewer", "reads")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
