import pytest

from lodemap_index.languages.csharp import scanning
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract

SOURCE = b"""namespace Shop.Orders;

/// <summary>Holds <see cref="Item"/>s.</summary>
[Serializable]
public record struct Cart(int Size)
{
    const int Most = 3;
    public event Action Changed;
    public int this[int i] => i;
    Cart() : this(0) { }
    public static Cart operator +(Cart a, Cart b) => a;
    delegate void Visit();
}
"""


def test_outline_has_kinds_extents_and_docs():
    surface = unpack_surface(extract("csharp", SOURCE).surface)
    assert not surface.problem
    assert [(symbol.name, symbol.kind) for symbol in surface.symbols] == [
        ("Shop.Orders", "namespace"),
        ("Cart", "struct"),
        ("Size", "property"),
        ("Most", "constant"),
        ("Changed", "field"),
        ("this[]", "property"),
        ("Cart", "constructor"),
        ("operator +", "method"),
        ("Visit", "type"),
    ]
    cart = surface.symbols[1]
    assert SOURCE[cart.start : cart.end].startswith(b"[Serializable]")
    assert SOURCE[slice(*cart.signature)].strip() == b"public record struct Cart(int Size)"
    assert scanning.clean_doc(SOURCE[slice(*cart.doc)].decode()) == "Holds Items."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"class A {}", {""}),
        (b"// a class of things\nnamespace A.B;\nclass C {}", {"A.B"}),
        (b"namespace A {\n namespace B { class C {} }\n}", {"A", "B", "A.B"}),
        (b"namespace A {\n}\nclass C {}", {"A", ""}),
        (b'namespace A { class C { string s = "{"; } }\nnamespace B {}', {"A", "B"}),
    ],
)
def test_namespaces_are_found_without_parsing(text, expected):
    assert set(scanning.namespaces(text)) == expected


def test_no_truncation_stops_lowering():
    for end in range(len(SOURCE)):
        assert "not parsed" not in unpack_surface(extract("csharp", SOURCE[:end]).surface).problem
