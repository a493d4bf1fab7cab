import pytest

from mixbias import proofs


@pytest.fixture(scope="session")
def report():
    """The whole catalogue, checked once."""
    return proofs.verify()
