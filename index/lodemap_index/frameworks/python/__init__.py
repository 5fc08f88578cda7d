"""Frameworks for Python."""

SIGNS = {
    "celery": "celery",
    "clients": "fastapi starlette flask quart django requests httpx playwright selenium",
    "django_models": "django",
    "django_models.made_names": "django",
    "django_routes": "urlpatterns",
    "django_settings": "django",
    "dotted_paths": "django config_from_object from_object patch monkeypatch uvicorn import_module",
    "entry_points": "entry_points *pyproject.toml *setup.cfg",
    "fastapi": "fastapi starlette",
    "flask": "flask quart flask_restful flask_restx flask_smorest apiflask",
    "flask_login": "flask_login",
    "signals": "django blinker",
    "sqlalchemy": "sqlalchemy flask_sqlalchemy sqlmodel",
    "templates.django": "django",
    "templates.jinja": "flask quart jinja2 Jinja2Templates",
}
