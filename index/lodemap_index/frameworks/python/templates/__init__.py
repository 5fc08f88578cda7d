"""Django's templates and Jinja's, which differ little. Start with `engine.py`.

`scanning.py` and `parsing.py` read a template. `renderings.py` finds the code that renders it, with
`contexts.py` and `generic_views.py` for its variables. `django.py` and `jinja.py` add each engine's
filters, tags and context processors.
"""
