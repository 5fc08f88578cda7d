"""Finish what is half typed, so that a syntax error stays inside its statement.

After an error, tree-sitter may take a whole class apart. The indentation still shows where each
string, bracket and statement was meant to end, so the text is patched there and parsed again:

    def load(self):               def load(self):
        if self.has("a                if self.has("a"):
        for k in                      for k in _:
        self.                         self._

| Step | Module |
|---|---|
| Close strings and comments | `literals.py` |
| Close brackets | `brackets.py` |
| Split lines into statements | `layout.py` |
| Find those that do not parse by themselves, inside the headers around them | `statements.py` |
| Finish each, or else blank as little of it as will do | `completions.py` |

What was inserted is then deleted from the tree, without parsing. So every offset is the text's own,
and an inserted token has no width. No earlier version of the text is used.
"""
