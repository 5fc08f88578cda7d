from lodemap_index.languages.php import LANGUAGE
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract

CART = b"""<?php
namespace Shop;
/** Holds items. */
#[Entity]
final class Cart extends Base
{
    const MOST = 3;
    public int $size { get => 1; }
    public function __construct(private readonly Till $till) {}
}
"""


def test_symbols_have_owners_extents_signatures_and_docs():
    symbols = unpack_surface(extract("php", CART).surface).symbols
    assert [(s.name, s.kind, s.parent) for s in symbols] == [
        ("Cart", "class", -1),
        ("MOST", "constant", 0),
        ("size", "field", 0),
        ("__construct", "constructor", 0),
        ("till", "field", 0),
    ]
    cart = symbols[0]
    assert CART[cart.start :].startswith(b"#[Entity]")
    assert CART[slice(*cart.signature)].strip() == b"final class Cart extends Base"
    assert CART[slice(*cart.doc)] == b"/** Holds items. */"


def test_namespaces_are_found_without_parsing():
    assert LANGUAGE.packages(b"<?php namespace A\\B;") == ["A.B"]
    assert LANGUAGE.packages(b"<?php\nnamespace A {}\nnamespace {}") == ["A", ""]
    assert LANGUAGE.packages(b"<?php // in this namespace too;\nnamespace\\f();") == []


def test_no_prefix_of_a_file_raises():
    for end in range(len(CART)):
        assert "not parsed" not in unpack_surface(extract("php", CART[:end]).surface).problem
