"""The characters that answers cost an agent, beside `rg` and ranged reads."""
