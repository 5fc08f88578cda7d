from tests.memory.conftest import shop  # noqa: F401
