"""The normalization that precedes scoring in SemEval-2019 Task 1 (UCCA toolkit 1.1.5)."""

from mrp_frameworks.ucca.metrics.passage import Passage, Unit, UnitEdge
from mrp_frameworks.ucca.terminals import (
    FOUNDATIONAL_UNIT,
    PUNCTUATION,
    PUNCTUATION_UNIT,
    TERMINAL_CATEGORY,
    WORD,
)


def normalize_passages(gold: Passage, system: Passage) -> None:
    """Normalize each passage in place, then move the function units that both share to the root."""
    for passage in (gold, system):
        _detach_punctuation(passage)
        _attach_punctuation(passage)
        _rewrite_units(passage)
        # This removes the units that were left with only punctuation; its position no longer matters.
        _detach_punctuation(passage)
    gold_functions, system_functions = _index_function_edges(gold), _index_function_edges(system)
    for unit_yield in gold_functions.keys() & system_functions.keys():
        for passage, edge in ((gold, gold_functions[unit_yield]), (system, system_functions[unit_yield])):
            # As in the toolkit, this is the first edge between the two units, even if it is a remote one.
            next(other for other in edge.child.incoming if other.parent is edge.parent).remove()
            passage.virtual_root.add_child(edge.child, ("F",))


def _index_function_edges(passage: Passage) -> dict[int, UnitEdge]:
    """Return the primary edge of the last function unit with each yield."""
    return {
        unit_yield: edge
        for unit, unit_yield in passage.compute_yields().items()
        if unit.type == FOUNDATIONAL_UNIT and (edge := unit.get_primary_edge()) and edge.categories[0] == "F"
    }


def _detach_punctuation(passage: Passage) -> None:
    for unit in passage.units:
        if unit.type == PUNCTUATION_UNIT:
            _remove_unit(unit)


def _attach_punctuation(passage: Passage) -> None:
    terminals = passage.terminals
    words = [terminal for terminal in terminals if terminal.type == WORD]
    # As in the toolkit, the search for the preceding word wraps around to the end of the sentence.
    next_index = 0
    for terminal in terminals:
        next_index += terminal.type == WORD
        if terminal.type == PUNCTUATION and not terminal.incoming:
            neighbors = [words[next_index - 1], *words[next_index : next_index + 1]] if words else []
            parent = _find_common_ancestor(neighbors) or passage.units[0]
            unit = passage.create_unit(PUNCTUATION_UNIT)
            parent.add_child(unit, ("U",))
            unit.add_child(terminal, (TERMINAL_CATEGORY,))


def _find_common_ancestor(words: list[Unit]) -> Unit | None:
    """Return the lowest common ancestor of two words, or one word's lowest without terminal children."""
    if not words:
        return None
    candidates = (unit for unit in words[0].iter_ancestors() if unit.type == FOUNDATIONAL_UNIT)
    if len(words) == 1:
        return next((unit for unit in candidates if not unit.get_children(TERMINAL_CATEGORY)), None)
    return next(filter(set(words[1].iter_ancestors()).__contains__, candidates), None)


def _rewrite_units(passage: Passage) -> None:
    """Apply the rules to each unit once, depth first, and remove the edges that close a cycle."""
    visited: set[Unit] = set()
    for root in [unit for unit in passage.units if not unit.incoming and unit.outgoing]:
        # An ordered set. The rules change the edges of ancestors, so each step scans the edges again.
        path: dict[Unit, None] = {}
        unit: Unit | None = root
        while unit or path:
            if unit:
                visited.add(unit)
                path[unit] = None
                _apply_rules(unit, passage)
            else:
                path.popitem()
            unit = _find_unvisited_child(path, visited) if path else None


def _find_unvisited_child(path: dict[Unit, None], visited: set[Unit]) -> Unit | None:
    parent = next(reversed(path))
    # As in the toolkit, a removal during the iteration skips the next edge.
    for edge in parent.outgoing:
        if edge.child in path:
            edge.remove()
            _remove_empty_units(parent)
        elif edge.categories[0] != TERMINAL_CATEGORY and edge.child not in visited:
            return edge.child
    return None


def _apply_rules(unit: Unit, passage: Passage) -> None:
    """Apply the rules to `unit` in order; once one removes it, the remaining rules apply to its parent."""
    if all(edge.categories[0] == TERMINAL_CATEGORY for edge in unit.outgoing):
        return
    _separate_scene(unit, passage)
    if (current_unit := _flatten_centers(unit)) and (current_unit := _flatten_functions(current_unit)):
        _flatten_participants(current_unit)


def _separate_scene(unit: Unit, passage: Passage) -> None:
    """Move the scene elements of a root, or of a unit that has parallel scenes, to a new H unit."""
    if (not unit.incoming or unit.get_children("H")) and (_is_scene(unit) or unit.get_children("A")):
        edges, scene = unit.outgoing[:], passage.create_unit()
        unit.add_child(scene, ("H",))
        for edge in edges:
            is_scene_element = edge.categories[0] not in ("H", "L", "G", "U")
            if is_scene_element and _add_acyclic_edge(scene, edge.child, edge.categories, edge.is_remote):
                edge.remove()


def _flatten_centers(unit: Unit) -> Unit | None:
    """Flatten a nested or unary center; return `unit`, or its parent if it was removed."""
    centers = unit.get_children("C")
    if len(centers) != 1:
        return unit
    primary_edge = unit.get_primary_edge()
    if primary_edge and primary_edge.categories[0] == "C" and len(primary_edge.parent.get_children("C")) == 1:
        for edge in unit.incoming[:]:
            if edge.is_remote:
                _add_acyclic_edge(edge.parent, centers[0], edge.categories, is_remote=True)
        for edge in unit.outgoing[:]:
            _add_acyclic_edge(primary_edge.parent, edge.child, edge.categories, edge.is_remote)
        return _remove_unit(unit)
    if len(unit.outgoing) == 1:
        for edge in unit.incoming:
            edge.is_remote |= unit.outgoing[0].is_remote
        return _replace_with_only_child(unit)
    return unit


def _flatten_functions(unit: Unit) -> Unit | None:
    """Flatten complex and unary function units; return `unit`, or its parent if it was removed."""
    if not unit.incoming:
        return unit
    for function in unit.get_children("F"):
        if len(function.outgoing) > len(function.get_children(TERMINAL_CATEGORY)):
            for edge in function.outgoing[:]:
                category = "F" if edge.categories[0] == "C" else edge.categories[0]
                _add_acyclic_edge(unit, edge.child, (category,), edge.is_remote)
            _remove_unit(function)
    return _replace_with_only_child(unit) if len(unit.outgoing) == 1 and unit.get_children("F") else unit


def _flatten_participants(unit: Unit) -> None:
    """Flatten a unary participant, and remove the implicit participants of a unit that is not a scene."""
    participants = unit.get_children("A")
    if len(participants) == len(unit.outgoing) == 1:
        _replace_with_only_child(unit)
    elif participants and not _is_scene(unit):
        for participant in participants:
            if participant.is_implicit:
                _remove_unit(participant)


def _is_scene(unit: Unit) -> bool:
    return bool(unit.get_children("P") or unit.get_children("S"))


def _add_acyclic_edge(parent: Unit, child: Unit, categories: tuple[str, ...], is_remote: bool) -> bool:
    """Add the edge unless it would close a cycle; return whether it was added."""
    if child in parent.iter_ancestors():
        return False
    parent.add_child(child, categories, is_remote)
    return True


def _replace_with_only_child(unit: Unit) -> Unit | None:
    for edge in unit.incoming[:]:
        _add_acyclic_edge(edge.parent, unit.outgoing[0].child, edge.categories, edge.is_remote)
    return _remove_unit(unit)


def _remove_unit(unit: Unit) -> Unit | None:
    """Remove `unit`, and the ancestors that become empty; return its primary parent."""
    primary_edge = unit.get_primary_edge()
    for edges in (unit.outgoing, unit.incoming):
        while edges:
            edges[-1].remove()
    if primary_edge is None:
        return None
    _remove_empty_units(primary_edge.parent)
    return primary_edge.parent


def _remove_empty_units(unit: Unit) -> None:
    while not unit.outgoing and not unit.is_implicit and (primary_edge := unit.get_primary_edge()):
        while unit.incoming:
            unit.incoming[-1].remove()
        unit = primary_edge.parent
