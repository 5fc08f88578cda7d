"""What frameworks tie together that no name in the code does. Start with `framework.py`.

A framework's rules (`frameworks/`) read terms (`model/terms.py`) through `code.py`, which says what
their names resolve to, and `flow.py` and `strings.py`, which follow values to where they are made.
They give three things:

- **Routes** (`routes.py`). `include_router(router, prefix="/api")` is a mount, and
  `@router.get("/{isbn}")` an endpoint. Together they make `GET /api/{isbn}`.
- **Requests** (`requests.py`). `fetch("/api/" + id)` fits that route, and so uses its handler.
- **Links** (`links.py`). `"shop.views.home"` in a setting, or `title` in `{{ book.title }}`, is a
  name that a framework looks up. `templates.py` types the names of templates.

They may also tell the resolver of members that they generate. Nothing is worked out until a
question needs it, and then only for the frameworks that the code mentions.
"""
