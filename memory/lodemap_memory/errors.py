"""The ways in which memory says no. A message names the cause and the next step."""


class Rejected(Exception):
    """One item is wrong; others may still succeed."""


class StoreProblem(Exception):
    """The store cannot be used. Nothing in it was changed."""
