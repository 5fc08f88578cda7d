"""Frameworks for Kotlin, which are Java's."""

from lodemap_index.frameworks import java

SIGNS = {f".java.{module}": words for module, words in java.SIGNS.items()}
