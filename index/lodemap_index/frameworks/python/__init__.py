"""Frameworks for Python."""

SIGNS = {
    "clients": "fastapi starlette flask quart django requests httpx playwright selenium",
    "django_routes": "urlpatterns",
    "fastapi": "fastapi starlette",
}
