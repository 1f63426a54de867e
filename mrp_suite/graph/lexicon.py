"""A framework's inventory of node labels."""

from msgspec import Struct


class Lexicon(Struct, frozen=True, forbid_unknown_fields=True):
    """An inventory such as WordNet. Each table maps a key to a space-separated list."""

    #: The name of the framework that interprets the tables.
    framework: str
    #: The valid labels, each with the roles or the senses that it allows.
    entries: dict[str, str]
    #: The labels that a lemma can have, most plausible first.
    labels: dict[str, str] = {}
    #: The lemmas of irregularly inflected forms.
    lemmas: dict[str, str] = {}
    #: The credit and license text, which every copy keeps.
    notice: str = ""
