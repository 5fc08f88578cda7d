import pytest

from tests.support.marks import check_uses, renamed

SHELF = {
    "shelf/__init__.py": "",
    "shelf/models.py": """\
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import Mapped, mapped_column, relationship, validates
db = SQLAlchemy()

class BookQuery(db.Query):
    def cheap(self): ...

class Author(db.Model):
    name = db.Column(db.String)
    books = db.relationship("Book", back_populates="author", order_by="Book.title")  # Book.title Book.author Book
    notes = db.relationship("Note", backref="writer", lazy="dynamic")

class Book(db.Model):
    __tablename__ = "volumes"
    query_class = BookQuery
    title = db.Column(db.String)
    author_id = db.Column(db.ForeignKey("author.id"))
    author = db.relationship(Author, back_populates="books")
    def __init__(self, **given):
        super().__init__(**given)
    @validates("title")  # Book.title
    def check(self, key, value): ...

class Note(db.Model):
    title: Mapped[str]
    name: Mapped[str] = mapped_column("label")
    author_id = mapped_column(db.ForeignKey("author.id"))
    about: Mapped[list["Book"]] = relationship(secondary="links")  # Book
""",
    "shelf/views.py": """\
from sqlalchemy import select
from .models import Author, Book, Note, db  # Book

def show(session, anything):
    Book.query.filter_by(title="").first().author.name  # Book.title Author.name Book.author Book
    Book.query.filter().cheap()  # BookQuery.cheap Book
    Book.query.join(Note).filter_by(title="").one().title  # Book.title Note.title Book
    for each in db.get_or_404(Author, 1).books:
        each.title  # Book.title
    session.get(Author, 1).notes.filter_by(title="").all()[0].writer.name  # Note.title Author.name Author.notes
    chosen = select(Note).filter_by(title="")  # Note.title
    session.execute(chosen).scalars().first().about[0].title  # Book.title
    Book(title="")  # Book.title Book
    Note.query.get(1).writer  # Author.notes
    anything.filter_by(name="")  # Author.name?
""",
}


@pytest.fixture
def shelf(project):
    return project.write(SHELF)


def test_attributes_are_found_through_queries_and_relationships(shelf):
    for target in "Book.title", "Note.title", "Author.name", "Author.notes", "BookQuery.cheap":
        check_uses(shelf, SHELF, target)
    check_uses(shelf, SHELF, "shelf/models.py#Book", "Book")


def test_a_rename_changes_the_other_side_and_warns_of_a_column(shelf):
    _, changed = renamed(shelf, "Author.books", "works")
    assert 'author = db.relationship(Author, back_populates="works")' in changed
    assert "add a migration" in renamed(shelf, "Book.title", "heading")[0]
    assert "add a migration" not in renamed(shelf, "Note.name", "tag")[0]


def test_sqlmodel_relates_by_annotations(project):
    files = {
        "models.py": """\
from sqlmodel import Relationship, SQLModel, select
class Team(SQLModel, table=True):
    heroes: list["Hero"] = Relationship(back_populates="team")  # Hero.team
class Hero(SQLModel, table=True):
    team: Team | None = Relationship(back_populates="heroes")
def first(session):
    return session.exec(select(Hero)).one().team  # Hero.team
"""
    }
    check_uses(project.write(files), files, "Hero.team")


def test_the_current_user_is_what_its_loader_gives(shelf):
    login = """\
from flask_login import LoginManager, current_user
from shelf.models import Author
@LoginManager().user_loader
def load(key):
    return Author.query.get(key)
current_user.name  # Author.name
"""
    check_uses(shelf.write({"login.py": login}), SHELF | {"login.py": login}, "Author.name")
