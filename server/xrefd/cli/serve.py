"""The command that runs the language server, with the arguments that LSP recommends."""

import click

_PORT_FOLLOWS = 0  # `--socket --port=N`


@click.command(short_help="Run the language server.")
@click.option("--stdio", is_flag=True, help="Speak on standard input and output: the default.")
@click.option("--pipe", metavar="FILE", help="Connect to the editor's socket file.")
@click.option(
    "--socket",
    type=click.IntRange(0, 65535),
    is_flag=False,
    flag_value=_PORT_FOLLOWS,
    metavar="PORT",
    help="Connect to the editor's port on this machine.",
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="As --socket.")
@click.option(
    "--clientProcessId",
    "editor_id",
    type=click.IntRange(min=1),
    metavar="PID",
    help="End when this process has ended.",
)
def serve(
    stdio: bool, pipe: str | None, socket: int | None, port: int | None, editor_id: int | None
) -> int:
    """Speak LSP. An editor starts this, and names the root."""
    from xrefd.lsp import channels
    from xrefd.lsp.server import serve as run_server

    port = port or socket
    if port == _PORT_FOLLOWS:
        raise click.UsageError("--socket needs a port")
    if stdio + (pipe is not None) + (port is not None) > 1:
        raise click.UsageError("give only one of --stdio, --pipe and --socket")
    if pipe is not None:
        streams = channels.socket_file(pipe)
    else:
        streams = channels.local_port(port) if port else channels.standard_streams()
    return run_server(*streams, editor_id)
