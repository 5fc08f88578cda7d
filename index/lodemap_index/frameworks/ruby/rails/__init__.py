"""Rails. Start with `application.py` for routes and requests, and `views.py` for templates."""
