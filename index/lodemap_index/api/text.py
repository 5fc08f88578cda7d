"""Turn saved bytes into text, and offsets into lines and columns. It is light to load."""

from lodemap_index.files.text.decoding import NotText, decode, encoding_of, from_editor
from lodemap_index.files.text.source import Columns, Source
from lodemap_index.files.text.words import needle
