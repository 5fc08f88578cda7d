"""A class, and the lines that are half typed into it."""

CONFIG = '''\
class Config:
    def from_env(self, name):
        """Read the file that a variable names."""
        return self.update({name: 1})

    def from_file(self, name, silent=False):
        """Read a file."""
        path = name.strip()
        try:
            with open(path) as file:
                text = file.read()
        except OSError:
            if silent:
                return False
            raise
        return self.update(text)

    def update(self, mapping):
        """Take a mapping."""
        return bool(mapping)
'''
HALF_TYPED = ("if silent", "for k in", "with open(f) as", "self.", 'text = """a', "def ", "f(a, [")
LINE = 9


def typed(line):
    lines = CONFIG.split("\n")
    return "\n".join([*lines[: LINE - 1], " " * 8 + line, *lines[LINE - 1 :]])
