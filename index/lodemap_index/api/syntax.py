"""Parse a text in this process. It loads tree-sitter."""

from lodemap_index.syntax.code_lines import CodeLines, code_of
from lodemap_index.syntax.parsing import extract
