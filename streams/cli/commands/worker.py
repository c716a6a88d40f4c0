import click


@click.command()
def command() -> None:
    """Run a worker: the rules, the timers, the API and the console."""
    from streams.roles.process import run_role
    from streams.roles.worker import work

    run_role("worker", work)
