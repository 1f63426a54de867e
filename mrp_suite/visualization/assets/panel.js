// One graph in a viewport that scrolls, pans and zooms.

// A pointer that moves less than this many pixels clicks, and does not pan.
const DRAG_THRESHOLD = 4;

class Panel {
  /** Each has its `element`, `id`, `mappedId`, search `labels`, anchored `characters` and `edgeElements`. */
  nodes = [];
  /** Each has its `element` and search `labels`. */
  edges = [];
  #svg = null;

  /**
   * @param data A panel of `view`.
   * @param characters The elements of the code points of `data.text`.
   */
  constructor(parent, view, data, characters) {
    const section = appendElement(parent, "section", { className: `panel ${data.side}` });
    const toolbar = appendElement(section, "div", { className: "controls" });
    if (data.colorKey) {
      appendElement(toolbar, "h3", { textContent: data.side });
      appendElement(toolbar, "span", { textContent: data.colorKey.text }).style.color = data.colorKey.color;
    }
    // Firefox would make a scrollable element a tab stop of its own.
    this.viewport = appendElement(section, "div", { className: "viewport", tabIndex: -1 });
    [, , this.width, this.height] = data.viewBox;
    if (!data.svg) {
      const textContent = data.failure ? `Not parsed: ${data.failure}` : "No nodes.";
      appendElement(this.viewport, "p", { className: "empty", textContent });
      return;
    }
    const buttons = appendElement(toolbar, "span", { className: "controls trailing" });
    for (const format of ["svg", "png"]) {
      const save = () => saveImage(data.svg, [view.id, view.group, data.side], format);
      appendButton(buttons, format.toUpperCase(), `Save as ${format.toUpperCase()}`, save);
    }
    this.#renderGraph(data, characters);
    this.#enablePanning();
  }

  /** The scale at which the whole graph fills the viewport. */
  get fitScale() {
    const { width, height } = this.viewport.getBoundingClientRect();
    return this.#svg ? Math.min((width - 1) / this.width, (height - 1) / this.height) : Infinity;
  }

  /** Resize the graph around `origin`, a point in client coordinates; by default the viewport's center. */
  setScale(scale, origin) {
    if (!this.#svg) return;
    const frame = this.viewport.getBoundingClientRect();
    const { x, y } = origin ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    const before = this.#svg.getBoundingClientRect();
    this.#svg.setAttribute("width", this.width * scale);
    this.#svg.setAttribute("height", this.height * scale);
    const after = this.#svg.getBoundingClientRect();
    this.viewport.scrollBy(
      after.x + ((x - before.x) / before.width) * after.width - x,
      after.y + ((y - before.y) / before.height) * after.height - y,
    );
  }

  /** Scroll to the first of `elements` that this panel contains. */
  revealFirst(elements) {
    const element = elements.find((element) => this.viewport.contains(element));
    // The rectangle of an edge is its label, which identifies it better than its bounding box.
    if (element) scrollIntoContainer(this.viewport, element.querySelector("rect") ?? element);
  }

  /** Focus the node `offset` positions after the panel's tab stop, in reading order. */
  moveFocus(offset) {
    const index = this.nodes.findIndex((node) => node.element.tabIndex === 0);
    this.nodes.at((index + offset) % this.nodes.length)?.element.focus({ preventScroll: true });
  }

  #renderGraph(data, characters) {
    this.viewport.innerHTML = data.svg;
    this.#svg = this.viewport.firstElementChild;
    this.#svg.querySelector(".caption").remove();
    this.#svg.setAttribute("viewBox", data.viewBox.join(" "));
    const findAll = (selector) => [...this.#svg.querySelectorAll(selector)];
    this.edges = findAll(".edge").map((element, index) => ({ element, labels: data.edgeTerms[index] }));
    const edgesBySource = Map.groupBy(findAll(".edge"), (element) => element.dataset.source);
    const edgesByTarget = Map.groupBy(findAll(".edge"), (element) => element.dataset.target);
    this.nodes = findAll(".node").map((element, index) => {
      const { id, mappedId, anchors } = element.dataset;
      const spans = (anchors?.split(" ") ?? []).map((span) => span.split(":").map(Number));
      const { x, y, height } = element.querySelector("rect");
      return {
        element,
        id,
        mappedId,
        labels: data.nodeTerms[index],
        characters: new Set(spans.flatMap(([start, end]) => characters.slice(start, end))),
        edgeElements: [...(edgesBySource.get(id) ?? []), ...(edgesByTarget.get(id) ?? [])],
        left: x.baseVal.value,
        centerY: Math.round(y.baseVal.value + height.baseVal.value / 2),
      };
    });
    this.nodes.sort((a, b) => a.centerY - b.centerY || a.left - b.left);
    for (const node of this.nodes) {
      const text = [...node.element.querySelectorAll("text")].map((line) => line.textContent).join(", ");
      Object.assign(node.element, { role: "button", ariaLabel: text || `node ${node.id}` });
      node.element.addEventListener("focus", () => this.#setTabStop(node));
    }
    this.#setTabStop(this.nodes[0]);
  }

  #setTabStop(activeNode) {
    for (const node of this.nodes) node.element.tabIndex = node === activeNode ? 0 : -1;
  }

  #enablePanning() {
    let start = null;
    this.#svg.onpointerdown = ({ pointerType, button, x, y }) => {
      const { scrollLeft, scrollTop } = this.viewport;
      // A touch scrolls natively.
      start = pointerType === "mouse" && button === 0 ? { x, y, scrollLeft, scrollTop } : null;
    };
    this.#svg.onpointermove = ({ pointerId, buttons, x, y }) => {
      if (!buttons) start = null;
      if (!start) return;
      if (Math.hypot(x - start.x, y - start.y) >= DRAG_THRESHOLD) this.#svg.setPointerCapture(pointerId);
      if (!this.#svg.hasPointerCapture(pointerId)) return;
      this.viewport.scrollTo(start.scrollLeft + start.x - x, start.scrollTop + start.y - y);
    };
  }
}
