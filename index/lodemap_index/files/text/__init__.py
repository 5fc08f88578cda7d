"""Source text: decoding, lines and columns, words."""
