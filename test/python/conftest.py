import pytest
from models import DIGITS, SCALE

import om2


@pytest.fixture(scope="session")
def digits(tmp_path_factory):
    """The path of a static model's package."""
    return om2.compile(DIGITS, tmp_path_factory.mktemp("digits") / "digits.om2")


@pytest.fixture(scope="session")
def scale():
    """A session of a dynamic model."""
    return om2.InferenceSession(SCALE)
