import pytest

from tests.support.renames import renamed
from tests.support.routes import defined, possible

SHELF = """\
<h1 title="{{ title }}" (click)="open($event)">{{ 'title' }}</h1>
<li *ngFor="let book of books; trackBy: open">{{ book.title }}</li>
@for (book of listed(); track book.title) { {{ book.author?.name }} }
@if (chosen$ | async; as title) { {{ title.title }} } @else { {{ title }} }
<p *ngIf="store.first as book">{{ book.title | loud }}</p>
<shop-card #card [book]="books[0]" [(size)]="size" (picked)="card.flip()" caption="a" />
<shop-card (sizeChange)="open()" [(count)]="size" />
@let first = books[0]; {{ first.title }} {{ unknown.title }}
<!-- {{ title }} -->
"""
SHOP = {
    "book.ts": "export interface Book { title: string; author: { name: string } }\n",
    "shelf.html": SHELF,
    "shelf.ts": """\
import { Component, inject, signal } from "@angular/core";
import { Observable } from "rxjs";
import { Book } from "./book";
class Store { first: Book }
@Component({ selector: "shop-shelf", templateUrl: "./shelf.html", host: { "[id]": "title" } })
export class Shelf {
  title = "";
  books: Book[] = [];
  listed = signal<Book[]>([]);
  chosen$: Observable<Book>;
  store = inject(Store);
  unknown: any;
  open() {}
}
""",
    "card.ts": """\
import { Component, EventEmitter, Input, Output, Pipe, input, model } from "@angular/core";
import { Book } from "./book";
@Component({ selector: "shop-card", template: `<b>{{ book().title }} {{ title }}</b>` })
export class Card {
  book = input.required<Book>();
  size = model(1);
  @Input("caption") title = "";
  @Output() picked = new EventEmitter();
  @Input() count = 0;
  @Output() countChange = new EventEmitter();
  flip() {}
}
@Pipe({ name: "loud" })
export class Loud {}
""",
}


@pytest.fixture
def shop(project):
    project.write(SHOP)
    return project


@pytest.mark.parametrize(
    ("target", "uses"),
    [
        ("Shelf.title", ["shelf.html:1", "shelf.html:4", "shelf.ts:5"]),
        ("Book.title", ["card.ts:3", *(f"shelf.html:{line}" for line in (2, 3, 4, 5, 8))]),
        ("Card.title", ["card.ts:3", "shelf.html:6"]),
        ("Card.flip", ["shelf.html:6"]),
        ("Card.picked", ["shelf.html:6"]),
        ("Card", ["shelf.html:6", "shelf.html:7"]),
        ("Loud", ["shelf.html:5"]),
    ],
)
def test_a_name_is_a_use_of_what_its_type_has(shop, target, uses):
    assert sorted(shop.uses(target)) == uses


def test_what_has_no_type_stays_possible(shop):
    assert possible(shop, "Book.title").count("shelf.html:8") == 1
    assert defined(shop, "shelf.html:3:62") == ["book.ts:1"]


def test_a_rename_reaches_the_bindings_of_a_model(shop):
    expected = SHELF.replace("[(size)]", "[(width)]").replace("sizeChange", "widthChange")
    assert renamed(shop, "Card.size", "width", "shelf.html") == expected


@pytest.mark.parametrize("target", ["Card", "Card.title", "Card.count", "Card.countChange"])
def test_a_rename_leaves_a_selector_an_alias_and_half_of_a_pair(shop, target):
    assert renamed(shop, target, "other", "shelf.html") == SHELF


def test_half_of_a_pair_is_listed(shop):
    edits = [{"target": "Card.countChange", "rename": "other"}]
    assert "shelf.html:7" in shop.ask("edit", edits=edits, preview=True)


def test_a_method_that_only_a_template_calls_is_renamed_without_doubt(shop):
    shop.answer("edit", edits=[{"target": "Card.flip", "rename": "turn"}])
    assert "card.turn()" in (shop.root / "shelf.html").read_text()


@pytest.mark.parametrize(
    "piece", ["<a #r ", "{{ (", "@if (", "@let a = b;", "<p *a='let b'>", "}</b>"]
)
def test_a_broken_template_keeps_the_uses_before_the_break(shop, piece):
    shop.write({"shelf.html": "{{ title }}" + piece * 5000})
    assert "shelf.html:1" in shop.uses("Shelf.title")
