from tests.verify.conftest import plain_python  # noqa: F401
