"""A pytest plug-in for `make mutants`. A mutant dies with its first failing test, so the quick tests go first."""

from mutmut.state import state


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: state().duration_by_test.get(item.nodeid, 0))
