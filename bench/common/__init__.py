"""What the benchmarks share: corpora, scratch workspaces, protocol clients and timing."""
