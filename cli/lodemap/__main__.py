"""The entry point, which keeps the commands' imports out of a hook's way."""

import sys

from lodemap_base import pythonpath


def main() -> None:
    pythonpath.put_pythonpath_last()
    arguments = sys.argv[1:]
    if arguments[:1] in ([], ["hook"]):
        from lodemap import hook

        if hook.is_meant(arguments):
            hook.answer(
                *(hook.value_of(f"--{name}", arguments) for name in ("root", "home", "plugin"))
            )
    from lodemap import main as commands

    commands.main()


if __name__ == "__main__":
    main()
