"""`python -m mrp_suite` is the `mrp` command."""

from mrp_suite.cli import main

main(prog_name="mrp")
