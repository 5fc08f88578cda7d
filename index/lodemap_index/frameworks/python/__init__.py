"""Frameworks for Python."""

SIGNS = {
    "clients": "fastapi starlette flask quart django requests httpx playwright selenium",
    "fastapi": "fastapi starlette",
}
