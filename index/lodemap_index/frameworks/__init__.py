"""What each framework does with the code. `wiring/` holds what they share; start there.

Each language has a folder of its name, whose `SIGNS` gives for each module the words that show the
framework to be in use. A module's `FRAMEWORK` is imported only where the code has one of them.
A sign that starts with `*` is a glob for the path of any file. A module of another language's
folder is given as `.java.spring`.
"""
