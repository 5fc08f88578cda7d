from tests.support.editing import bench, shared_project  # noqa: F401
