"""Installed libraries: their files, their names, and what was found."""

from lodemap_index.navigation.libraries import (
    destination,
    file_at,
    folder_at,
    implemented,
    languages_with_libraries,
    library_of,
    missing_package,
    named,
    searchable,
    things_named,
)
from lodemap_index.navigation.uninstalled import uses_by_import
