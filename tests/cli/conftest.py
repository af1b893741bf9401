import pytest

pytest.register_assert_rewrite("support", "looms", "datasets", "scope_viewer", "reads")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_addoption(parser):
    parser.addoption(
        "--most-cases",
        type=int,
        help="of each test's cases run only this many, evenly spread, and all marked newest",
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    most = config.getoption("--most-cases", default=None)
    if most is None:
        return
    by_test = {}
    for item in items:
        by_test.setdefault(item.function, []).append(item)
    chosen = {cases[i * len(cases) // most] for cases in by_test.values() for i in range(most)}
    items[:] = [item for item in items if item in chosen or item.get_closest_marker("newest")]
