"""`python -m lodemap`."""

from lodemap.main import main

main()
