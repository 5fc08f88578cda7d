"""Notes as files: our export, Markdown, and other tools' formats. Start with `formats.py`."""
