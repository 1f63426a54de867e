"""Comparison of UCCA passages."""

from collections import Counter
from xml.etree import ElementTree

from mrp_suite.formats import ReadOptions, read, write


def describe_passage(passage):
    """Return the contents of `passage`, with each unit id replaced by its type and its index in that type."""
    unit_counts, unit_ids = Counter(), {}
    for unit in passage.findall("layer/node"):
        unit_counts[unit.get("type")] += 1
        unit_ids[unit.get("ID")] = f"{unit.get('type')} {unit_counts[unit.get('type')]}"

    def describe_element(element):
        attributes = {
            name: unit_ids[value] if name in ("ID", "toID") else value
            for name, value in element.items()
            if name != "input"
        }
        is_redundant = element.tag in ("attributes", "extra", "category") and attributes.keys() <= {"tag"}
        children = sorted(filter(None, map(describe_element, element)))
        return None if is_redundant else (element.tag, sorted(attributes.items()), children)

    return describe_element(passage)


def assert_lossless_conversion(xml_path, directory):
    """Convert the XML file `xml_path` to MRP and back in `directory`, and assert equal contents."""
    options = ReadOptions()
    assert not write(read(xml_path, options=options), directory / "copy.mrp")
    assert not write(read(directory / "copy.mrp"), directory / "copy.xml")
    assert not +options.losses
    expected, actual = (ElementTree.parse(path).getroot() for path in (xml_path, directory / "copy.xml"))
    assert describe_passage(actual) == describe_passage(expected)
