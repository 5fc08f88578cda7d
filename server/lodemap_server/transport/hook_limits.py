"""How large a read or an edit has to be before a hook asks the daemon about it."""

LARGE_FILE = 12_000
MANY_LINES = 25
