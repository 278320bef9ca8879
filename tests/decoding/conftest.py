import pytest

from hierdecode import Decoder


@pytest.fixture(scope="session")
def decoder():
    return Decoder()
