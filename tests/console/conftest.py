import pytest

from tests.console.browser import launched, opened


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, it holds this thread's event loop."""
    with launched() as running:
        yield running


@pytest.fixture
def page(browser):
    with opened(browser) as fresh:
        yield fresh
