"""The entry point, which loads only what the command that was asked for needs."""

import gc
import sys

from lodemap_base import pythonpath


def main() -> None:
    pythonpath.put_pythonpath_last()
    arguments = sys.argv[1:]
    gc.disable()  # Imports leave no garbage to look for.
    if arguments[:1] in ([], ["hook"]):
        from lodemap import hook

        if hook.is_meant(arguments):
            hook.answer(
                *(hook.value_of(f"--{name}", arguments) for name in ("root", "home", "plugin"))
            )
    from lodemap import plain_command, terminal

    terminal.use_utf8()
    command = plain_command.parsed(arguments)
    with terminal.showing_errors():
        if command is not None:
            from lodemap import tool_call

            _finish_loading()
            tool_call.run(*command)
        else:
            from lodemap.main import lodemap

            _finish_loading()
            lodemap(prog_name="lodemap")


def _finish_loading() -> None:
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
