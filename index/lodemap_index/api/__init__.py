"""All that other packages may import from the index. Each module only passes names on.

Start with `workspace.py`: nearly every function takes its `Query`. Front ends use `files`, `git`,
`roots`, `text` and `types`, which load no parser and no resolver.
"""
