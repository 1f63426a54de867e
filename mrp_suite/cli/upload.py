"""`mrp upload`."""

import click

lazy from mrp_suite.storage.upload import upload_model


@click.command("upload")
@click.argument("model_path", metavar="MODEL")
@click.argument("repository", metavar="OWNER/NAME")
@click.option("--public", is_flag=True, help="Upload to a public repository [private].")
def upload_to_hub(model_path: str, repository: str, public: bool) -> None:
    """Upload a model and a generated card to the Hugging Face hub, and print the name that loads it.

    The token comes from `hf auth login` or HF_TOKEN. Checkpoints, the training config and data stay local.
    """
    click.echo(upload_model(model_path, repository, public=public))
