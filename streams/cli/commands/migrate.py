import click


@click.command()
def command() -> None:
    """Create or upgrade the tables in Postgres.

    It is safe to run again, and from several machines at once.
    """
    import asyncio

    from sinks.postgres.connection import REVISION, ViewsUnavailable
    from sinks.postgres.migrate import migrate
    from streams.local.folder import with_local_stack
    from streams.roles.configuration import load_settings

    try:
        found = asyncio.run(migrate(with_local_stack(load_settings())))
    except ViewsUnavailable as error:
        raise click.ClickException(str(error)) from None
    if found and found >= REVISION:
        click.echo(f"The tables are at revision {found}; nothing to do.")
    else:
        click.echo(f"The tables are now at revision {REVISION}.")
