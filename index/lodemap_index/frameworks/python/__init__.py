"""Frameworks for Python."""

SIGNS = {
    "clients": "fastapi starlette flask quart django requests httpx playwright selenium",
    "django_models": "django",
    "django_routes": "urlpatterns",
    "django_settings": "django",
    "fastapi": "fastapi starlette",
    "flask": "flask quart flask_restful flask_restx flask_smorest apiflask",
}
