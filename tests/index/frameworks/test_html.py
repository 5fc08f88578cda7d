import pytest

APP = """\
from fastapi import FastAPI
app = FastAPI()
@app.get("/books/{isbn}")
def show(isbn): ...
@app.post("/books/{isbn}")
def save(isbn): ...
"""


@pytest.mark.parametrize(
    ("markup", "handler"),
    [
        ('<a href="/books/{{ book.isbn }}?tab=1">x</a>', "show"),
        ("<a class=a href='/books/<%= isbn %>'>x</a>", "show"),
        ('<form action="/books/1"></form>', "show"),
        ('<form action="/books/{{ isbn }}" METHOD=post></form>', "save"),
        ('<button hx-post="/books/1">x</button>', "save"),
        ("<script>fetch(`/books/${id}`)</script>", "show"),
        ("<script>fetch('/books/1', {method: 'POST'})</script>", "save"),
        ('<!-- <a href="/books/1">x</a> -->', None),
        ('<p>write href="/books/1"</p>', None),
        ('<a href="//books.invalid/books/1">x</a>', None),
    ],
)
def test_a_page_requests_a_route(project, markup, handler):
    project.write({"app.py": APP, "templates/page.html": markup})
    for name in "show", "save":
        assert project.uses(name) == (["templates/page.html:1"] if name == handler else [])
