import pytest

from tests.cleaning.desk import Desk


@pytest.fixture
def desk():
    return Desk()
