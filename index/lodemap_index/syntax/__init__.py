"""Turn text into facts, in worker processes, once for each content."""
