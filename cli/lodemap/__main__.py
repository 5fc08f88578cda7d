"""The entry point, which keeps the commands' imports out of a hook's way."""

import sys


def main() -> None:
    if sys.argv[1:] == ["hook"] and not (sys.stdin and sys.stdin.isatty()):
        from lodemap.hook import answer

        answer(None)
    from lodemap import main as commands

    commands.main()


if __name__ == "__main__":
    main()
