"""Incremental XML parsing."""

from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers.expat import ErrorString

from mrp_suite.errors import DataError, Location
from mrp_suite.utils.files import PathLike, get_display_name, open_bytes


def iter_elements(
    path: PathLike, predicate: Callable[[Element], bool], description: str
) -> Iterator[Element]:
    """Yield the matching elements of an XML file, with namespaces removed from their tags.

    Args:
        path: The file to parse.
        predicate: Selects among the complete elements. A selected element is cleared after it is yielded.
        description: Names the selected elements in the error message, e.g. "Treex bundle".

    Raises:
        DataError: The XML is malformed, or no element matches.
    """
    file_name, has_match = get_display_name(path), False
    with open_bytes(path) as stream:
        try:
            for _, element in iterparse(stream):
                element.tag = element.tag.rpartition("}")[2]
                if predicate(element):
                    has_match = True
                    yield element
                    element.clear()
        except ParseError as error:
            line, column = error.position
            reason = f"malformed XML: {ErrorString(error.code)}"
            raise DataError(reason, Location(file_name, line, column + 1)) from error
        except (LookupError, ValueError) as error:  # an unsupported encoding
            raise DataError(f"unreadable XML: {error}", Location(file_name)) from error
    if not has_match:
        raise DataError(f"the XML holds no {description}", Location(file_name))
