"""`lodemap completion`."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from lodemap import options


def offering_paths(command: click.Command) -> click.Command:
    """Most free text is a target or a path, and click alone would leave it with no completion."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _Free("dir" if parameter.name == "root" else "file")
    return command


class _Free(click.types.StringParamType):
    def __init__(self, kind: str) -> None:
        self._kind = kind

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type=self._kind)]


@click.command(epilog=options.examples("completion bash", "completion fish"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    bash, in ~/.bashrc:  eval "$(lodemap completion bash)"
    zsh, in ~/.zshrc after compinit:  eval "$(lodemap completion zsh)"
    fish, once:  lodemap completion fish > ~/.config/fish/completions/lodemap.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    group, name = click.get_current_context().find_root().command, "lodemap"
    print(completer(group, {}, name, f"_{name.upper()}_COMPLETE").source())
