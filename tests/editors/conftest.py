import pytest

from tests.editors.shop import SHOP


@pytest.fixture
def shop(new_project):
    """Its folder's name would break a command line or a URI that was put together carelessly."""
    return new_project("my shöp").write(SHOP).commit()
