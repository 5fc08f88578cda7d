"""The entry point, which keeps the commands' imports out of a hook's way."""

import sys

from lodemap_base import pythonpath


def main() -> None:
    pythonpath.put_pythonpath_last()
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from lodemap import hook

        if not hook.is_typed():
            hook.answer(hook.root_in(arguments))
    from lodemap import main as commands

    commands.main()


if __name__ == "__main__":
    main()
