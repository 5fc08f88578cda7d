"""The language-neutral facts that one file yields."""
