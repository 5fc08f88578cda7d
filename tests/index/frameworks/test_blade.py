import pytest

from tests.support.routes import possible

SHOW, ROW = "resources/views/books/show.blade.php", "resources/views/books/row.blade.php"
CARD = "resources/views/components/card.blade.php"
SHOP = {
    "app/Book.php": """\
<?php
namespace App;
class Author { function fullName() {} }
class Book {
    public Author $author;
    function fullName() {}
    /** @return Author[] */
    function editors(): array {}
    static function count() {}
}
""",
    "app/helpers.php": "<?php\nfunction money($n) {}\n",
    "app/Books.php": """\
<?php
namespace App;
class Books {
    function show(Book $book, Author $me) {
        return view('books.show', compact('book'))->with('reader', $me);
    }
}
""",
    SHOW: """\
@extends('layout', ['who' => $reader])
{{ $book->fullName() }} {!! money(\\App\\Book::count()) !!}
@foreach ($book->editors() as $n => $editor)
  @if($editor->fullName()) @include('books.row') @endif
@endforeach
{{-- $book->fullName() --}} @{{ $book->fullName() }} me@example.test
<x-card :by-line="$book->author" wide />
{{ $editor->fullName() }}
<style>@media (min-width: 3px) {}</style> @php($own = $book) {{ $own?->fullName() }}
""",
    ROW: "{{ $editor->fullName() }}\n",
    CARD: "{{ $byLine->fullName() }}\n{{ $book->fullName() }}\n",
    "resources/views/layout.blade.php": "{{ $who->fullName() }}\n",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_variables_are_typed_through_loops_includes_and_components(shop):
    assert set(shop.uses("Book.fullName")) == {f"{SHOW}:2", f"{SHOW}:9"}
    assert set(shop.uses("Author.fullName")) == {
        f"{SHOW}:4",
        f"{ROW}:1",
        f"{CARD}:1",
        "resources/views/layout.blade.php:1",
    }
    assert {f"{SHOW}:8", f"{CARD}:2"} <= set(possible(shop, "Author.fullName"))
    assert f"{SHOW}:2" not in possible(shop, "Author.fullName")


def test_functions_and_classes(shop):
    assert shop.uses("money") == shop.uses("Book.count") == [f"{SHOW}:2"]


def test_a_view_is_used_where_it_is_rendered(shop):
    assert shop.uses(SHOW) == ["app/Books.php:5"]
    assert shop.uses(ROW) == [f"{SHOW}:4"]
    assert shop.uses(CARD) == [f"{SHOW}:7"]


def test_a_property_is_renamed_without_its_sigil(shop):
    shop.answer("edit", edits=[{"target": "Book.author", "rename": "writer"}])
    assert ':by-line="$book->writer"' in (shop.root / SHOW).read_text()


def test_a_components_view_has_its_public_properties(shop):
    component = """<?php
class Card extends Illuminate\\View\\Component {
    public App\\Book $book;
    function render() { return view('components.card'); }
}
"""
    shop.write({"app/Card.php": component})
    assert f"{CARD}:2" in shop.uses("Book.fullName")
    shop.answer("edit", edits=[{"target": "Card.book", "rename": "item"}])
    assert "{{ $item->fullName() }}" in (shop.root / CARD).read_text()


def test_what_is_left_open_ends_with_the_file(shop):
    shop.write({SHOW: "{{ $book->fullName() }} @foreach($a as $b) @endforeach @endforeach @if('("})
    assert shop.uses("Book.fullName") == [f"{SHOW}:1"]
