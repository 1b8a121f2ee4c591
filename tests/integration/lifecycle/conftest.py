import pytest
from integration.lifecycle.targets import TARGETS


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Run each target's tests together and as they are written, so that its lab is built once."""
    places = [place for place, item in enumerate(items) if item.path.name == "test_lifecycle.py"]

    def order(item):
        target = item.callspec.params["site"] if hasattr(item, "callspec") else None
        return [None, *TARGETS].index(target), item.function.__code__.co_firstlineno, item.name

    for place, item in zip(places, sorted((items[place] for place in places), key=order), strict=True):
        items[place] = item
