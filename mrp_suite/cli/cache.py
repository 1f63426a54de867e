"""`mrp cache`."""

import click

lazy from mrp_suite.neural.cache import get_size_limit, list_shards, remove_shard
lazy from mrp_suite.utils.directories import get_cache_directory


@click.group("cache")
def manage_cache() -> None:
    """Inspect or clear the cache of frozen encoders' word vectors."""


@manage_cache.command("info")
def print_cache_info() -> None:
    """Print the cache's directory, size and size limit."""
    shards = list_shards()
    click.echo(f"directory {get_cache_directory()}")
    click.echo(f"encoders  {len({shard.parent for shard in shards})}")
    click.echo(f"size      {sum(shard.stat().st_size for shard in shards) / 1e9:.2f} GB")
    click.echo(f"cap       {get_size_limit() / 1e9:.2f} GB")


@manage_cache.command("clear")
def clear_cache() -> None:
    """Delete all cached vectors."""
    shards = list_shards()
    byte_count = sum(shard.stat().st_size for shard in shards)
    for shard in shards:
        remove_shard(shard)
    click.echo(f"Freed {byte_count / 1e9:.2f} GB.", err=True)
