import pytest

from tests.server.serving import serving


@pytest.fixture
async def served():
    async with serving() as server:
        yield server
