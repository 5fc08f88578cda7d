"""Read a target, such as `Cart.total` or `cart.py:42`, and find the symbols that it names."""

from lodemap_index.navigation.names import FoundSymbol, by_name, fitting, label, on_line, things_of
from lodemap_index.navigation.subjects import Subject, guesses, is_template, subject_of
from lodemap_index.navigation.targets import (
    FORMS,
    Lines,
    Named,
    Point,
    Target,
    Whole,
    parse,
    routes_meant,
)
