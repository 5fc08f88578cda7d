"""Laravel. `application.py` has its routes and requests, and `views.py` its templates."""
