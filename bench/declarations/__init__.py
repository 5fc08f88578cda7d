"""Whether lodemap finds the declarations that another tool does."""
