import click


@click.command()
def command() -> None:
    """Run a sink: keeps Postgres and Redis up to date."""
    from streams.roles.process import run_role
    from streams.roles.sink import work

    run_role("sink", work)
