"""Read a file, and tell what kind it is: its language, a test or a secret.

Also the settings, and where Python's environments are.
"""

from lodemap_index.files.is_test import is_test_file, test_rules_of
from lodemap_index.files.library_disk import LibraryDisk
from lodemap_index.files.patterns import Patterns
from lodemap_index.files.reading import Entry, digest_of, read_bytes
from lodemap_index.files.secrets import has_secret_name, holds_private_key
from lodemap_index.files.settings import SETTINGS_FILE, USER_SETTINGS_FILE, WIKI_FOLDER, Settings
from lodemap_index.languages.python import environments as python_environments
from lodemap_index.languages.registry import BY_DIALECT, dialect_of
from lodemap_index.languages.rules import Driver
