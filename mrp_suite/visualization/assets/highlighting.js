// Highlighting and pinning the elements that correspond to a node or a word.

class Highlighter {
  #root;
  #panels;
  /** The elements of the pinned selection; the first identifies it. */
  #pinnedElements = [];

  /** @param characters The elements of all code points of the sentences. */
  constructor(root, panels, characters) {
    this.#root = root;
    this.#panels = panels;
    panels.forEach((panel, index) => {
      const otherNodes = new Map(panels[1 - index]?.nodes.map((node) => [node.id, node]));
      for (const node of panel.nodes) {
        const nodes = [node, otherNodes.get(node.mappedId)].filter(Boolean);
        this.#addListeners(node.element, () => [
          ...nodes.map(({ element }) => element),
          ...node.characters,
          ...nodes.flatMap(({ edgeElements }) => edgeElements),
        ]);
      }
    });
    for (const character of characters) {
      this.#addListeners(character, () =>
        panels
          .flatMap((panel) => findSmallestCoveringNodes(panel.nodes, character))
          .flatMap((node) => [node.element, ...node.characters]),
      );
    }
  }

  /** Pin `elements` in place of the current selection. */
  pin(elements) {
    this.#pinnedElements = elements;
    assignClass(this.#root, "pinned", elements);
  }

  #addListeners(element, findRelatedElements) {
    const highlight = (elements) => assignClass(this.#root, "highlighted", elements);
    // The panel under the pointer must not scroll, or the pointer would leave the element.
    const otherPanels = this.#panels.filter((panel) => !panel.viewport.contains(element));
    const reveal = (panels, elements) => panels.forEach((panel) => panel.revealFirst(elements));
    const togglePin = () => {
      const elements = findRelatedElements();
      this.pin(elements[0] === this.#pinnedElements[0] ? [] : elements);
      reveal(otherPanels, elements);
    };
    element.addEventListener("mouseenter", () => {
      const elements = findRelatedElements();
      highlight(elements);
      if (!this.#pinnedElements.length) reveal(otherPanels, elements);
    });
    element.addEventListener("focus", () => {
      const elements = findRelatedElements();
      highlight(elements);
      reveal(element.matches(":active") ? otherPanels : this.#panels, elements);
    });
    for (const type of ["mouseleave", "blur"]) element.addEventListener(type, () => highlight([]));
    element.addEventListener("click", togglePin);
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      togglePin();
    });
  }
}

/** Of the nodes that cover a character, those with the shortest yield are the most specific. */
function findSmallestCoveringNodes(nodes, character) {
  const coveringNodes = nodes.filter((node) => node.characters.has(character));
  const minSize = Math.min(...coveringNodes.map((node) => node.characters.size));
  return coveringNodes.filter((node) => node.characters.size === minSize);
}
