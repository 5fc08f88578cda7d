"""Turn the paths that people give into the index's own."""

from lodemap_index.navigation.paths import (
    existing,
    is_folder,
    missing,
    readable,
    required,
    selector,
)
