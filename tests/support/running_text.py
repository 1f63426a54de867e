"""A text with paragraphs, wrapped lines and abbreviations, and its sentences."""

RUNNING_TEXT = (
    'Owls\n \nDr. Owl flew  \n  home at 5 p.m. on\nMonday. "Who is it?" she asked.\n\n\nIt was late'
)
SENTENCES = ["Owls", "Dr. Owl flew home at 5 p.m. on Monday.", '"Who is it?" she asked.', "It was late"]
