"""Why a place is only a possible use, in the words that answers show."""

from typing import Final

RECEIVER: Final = "receiver unknown"
LIBRARY_VALUE: Final = "on a library's value"
LIBRARY_KEY: Final = "as a key of a library's type"
IMPORT: Final = "through an import that could not be followed"
NOT_IMPORTED: Final = "with no import"
TEMPLATE: Final = "in a template"
MARKUP: Final = "in markup"
CONFIGURATION: Final = "in a configuration file"
STRING: Final = "in a string"
ANNOTATION: Final = "in an annotation's argument"
OTHER_LANGUAGE: Final = "in another language"
SYNTAX_ERROR: Final = "in code with a syntax error"
LONGER_NAME: Final = "in a longer name"
REQUEST: Final = "in a URL that may lead to it"
NOT_RESOLVED: Final = "not resolved"
