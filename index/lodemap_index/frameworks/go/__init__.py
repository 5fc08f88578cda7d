"""Frameworks for Go."""

_ROUTERS = "HandleFunc ServeMux NewServeMux ListenAndServe gonic chi gorilla labstack"
SIGNS = {
    "clients": f"{_ROUTERS} httptest NewRequest NewRequestWithContext",
    "routes": _ROUTERS,
    "templates": "template LoadHTMLGlob LoadHTMLFiles LoadHTMLFS",
}
