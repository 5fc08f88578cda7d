"""`lodemap completion`."""

import click

from lodemap import options


@click.command(epilog=options.examples("completion bash", "completion fish"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    bash, in ~/.bashrc:  eval "$(lodemap completion bash)"
    zsh, in ~/.zshrc after compinit:  eval "$(lodemap completion zsh)"
    fish, once:  lodemap completion fish > ~/.config/fish/completions/lodemap.fish
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    group, name = click.get_current_context().find_root().command, "lodemap"
    print(completer(group, {}, name, f"_{name.upper()}_COMPLETE").source())
