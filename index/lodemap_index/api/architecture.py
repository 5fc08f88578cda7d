"""Work out the architecture that `lens` and the wiki show."""

from lodemap_index.architecture.graph import UseGraph, add_links, program_files
from lodemap_index.architecture.overview import architecture_of, between_communities, is_wiki_page
