"""Move a declaration or files, and mend the imports. A language's part is one module or folder."""
