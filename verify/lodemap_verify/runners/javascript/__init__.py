"""Run JavaScript's tests as the project's `test` script does, without handing the script over.

`scripts.py` reads a script for its calls of a known runner. `launch.py` turns one into a command,
with what `trust.py` allows. `run.py` decides which calls a request needs, and each runner's module
adds a reporter and reads its results. Start at `run.py`.
"""
