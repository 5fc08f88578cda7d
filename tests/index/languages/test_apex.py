import pytest

from lodemap_index.languages.apex.mask import as_java
from lodemap_index.languages.registry import dialect_of
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract

CART = b"""/** Holds items. */
With Sharing class Cart {
    @AuraEnabled(cacheable=true)
    global Integer Size {
        get { return [SELECT COUNT() FROM Item__c WHERE Id IN :ids]; }
        set;
    }
    global override void Clear() { switch on x { when 1 { delete items; } } }
}
"""


def surface(text):
    return unpack_surface(extract("apex", text).surface)


def test_symbols_are_as_written():
    cart, size, clear = surface(CART).symbols
    assert [(s.name, s.kind, s.line, s.end_line) for s in (cart, size, clear)] == [
        ("Cart", "class", 2, 9),
        ("Size", "property", 4, 7),
        ("Clear", "method", 8, 8),
    ]
    assert CART[slice(*cart.signature)].strip() == b"With Sharing class Cart"
    assert CART[slice(*cart.doc)] == b"/** Holds items. */"
    assert CART[slice(*size.signature)].strip() == b"global Integer Size"


@pytest.mark.parametrize(
    "statement",
    [
        "String s = 'it\\'s \"so\" // here';",
        "Boolean b = a?.b ?? c <> d || e === f || e !== f;",
        "Object o = Double.valueOf(Trigger.New[0].Default);",
        "Case package = new Case(Subject = 'a');",
        "Object o = new Map<Id, List<Long>>{ a => new List<Long>{ 1L } };",
        "Object o = List<Account>.class;",
        "return[FIND :term IN ALL FIELDS RETURNING Account(Id WHERE Id = :a.b(1, 2))];",
        "x = [SELECT Id FROM A WHERE d = LAST_N_DAYS:3 AND Id IN :new Set<Id>{a, b} LIMIT :n + 1];",
        "merge first second;",
        "upsert (List<A>) records A.Key__c;",
        "if (a) undelete as system [SELECT Id FROM A ALL ROWS]; else INSERT new A();",
        "switch on a.b(){ when Account c { } when 'x', null { } when else { } }",
        "System.runAs(user()) { go(); }",
    ],
)
def test_statements_are_read(statement):
    text = f"class A {{ void f() {{ {statement} }} }}".encode()
    assert len(as_java(text)) == len(text)
    assert surface(text).problem == ""


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        (CART, "apex"),
        (b"/// Totals.\npublic class A {}", "apex"),
        (b"%% A thesis\n\\ProvidesClass{thesis}", ""),
        (b"\\NeedsTeXFormat{LaTeX2e}", ""),
        (b"VERSION 1.0 CLASS\r\nBEGIN", ""),
        (b"Option Explicit\nPublic Sub Go()", ""),
        (b"Class Shop.Cart Extends %Persistent {}", ""),
    ],
)
def test_other_languages_cls_files_are_not_apex(text, dialect):
    assert dialect_of("A.cls", text) == dialect


def test_no_prefix_of_a_file_raises():
    for end in range(len(CART)):
        assert len(as_java(CART[:end])) == end
        assert "not parsed" not in surface(CART[:end]).problem
