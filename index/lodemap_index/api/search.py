"""Search by name, by text and by intent, gather a question's context, and complete a name."""

from lodemap_index.completion.details import declared_near, declared_type, import_for
from lodemap_index.completion.signature_help import signature_help
from lodemap_index.completion.suggest import suggest
from lodemap_index.search.by_intent import search_by_intent
from lodemap_index.search.embedding_model import MODEL_REPOSITORY
from lodemap_index.search.purpose import purpose_of
from lodemap_index.search.question_context import Gathered, gather
from lodemap_index.search.report import LONGEST_REPORT, read_report
from lodemap_index.search.search_index import SearchIndex
from lodemap_index.search.symbol_search import search_symbols
from lodemap_index.search.terms import IDENTIFIER, as_prose, spelled_out, terms_in, words_of
from lodemap_index.search.text_search import is_regex, line_finder, matching_lines
