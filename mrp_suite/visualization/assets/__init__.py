"""The viewer's style sheet and scripts. `html.read_asset` concatenates the scripts into one scope."""
