"""The language server: it translates between LSP and the operations. Internal."""
