"""Compilers' own language servers, from which the gold sets are made."""
