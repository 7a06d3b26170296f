import pytest

from fraudarena import GAME


@pytest.fixture(scope="session", params=[task.id for task in GAME.tasks])
def task_id(request):
    return request.param
