"""Read, add and remove import statements, in the style of the file that has them.

`languages/import_syntax.py` says what each language contributes.
"""

from lodemap_index.refactor.imports.adding import add_imports
from lodemap_index.refactor.imports.reading import statements_in
from lodemap_index.refactor.imports.removing import remove_imports, rewritten

__all__ = ["add_imports", "remove_imports", "rewritten", "statements_in"]
