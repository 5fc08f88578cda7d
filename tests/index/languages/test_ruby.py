import pytest

from lodemap_index.languages.registry import dialect_of
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract

CART = b"""module Shop
  # Holds items.
  class Cart < Base
    Line = Struct.new(:price)
    attr_writer :owner
    def empty? = @items.empty?
    def clear!; @items = []; end
    def size=(n); end
    def self.[](key); end
  end
end
RSpec.describe Shop::Cart do
  context "when empty" do
    it "costs #{nothing}" do end
  end
end
"""


def test_symbols_keep_their_punctuation_and_examples_their_titles():
    symbols = unpack_surface(extract("ruby", CART).surface).symbols
    assert [(s.name, s.kind, s.parent) for s in symbols] == [
        ("Shop", "namespace", -1),
        ("Cart", "class", 0),
        ("Line", "class", 1),
        ("price", "property", 2),
        ("owner=", "property", 1),
        ("empty?", "method", 1),
        ("clear!", "method", 1),
        ("@items", "field", 1),
        ("size=", "method", 1),
        ("[]", "method", 1),
        ("Shop::Cart", "test", -1),
        ("when empty", "test", 10),
        ("costs #{nothing}", "test", 11),
    ]
    assert CART[slice(*symbols[1].signature)] == b"class Cart < Base"
    assert CART[slice(*symbols[1].doc)].strip() == b"# Holds items."


@pytest.mark.parametrize("name", ["Gemfile", "Rakefile", "db.rake", "shop.gemspec", "config.ru"])
def test_build_files_are_ruby(name):
    assert dialect_of(name, b"") == "ruby"


def test_no_prefix_of_a_file_raises():
    for end in range(len(CART)):
        assert "not parsed" not in unpack_surface(extract("ruby", CART[:end]).surface).problem
