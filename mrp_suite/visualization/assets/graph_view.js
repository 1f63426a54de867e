// The selected view: its name, sentence and panels, with their zoom and search hits.

const MIN_SCALE = 0.05;
const MAX_SCALE = 4;
// The automatic zoom keeps 12-pixel text at 11 pixels or more; a larger graph scrolls.
const MIN_LEGIBLE_SCALE = 11 / 12;
const ZOOM_STEP = 1.25;
const WHEEL_PIXELS_PER_STEP = 100;

const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

class GraphView {
  /** `auto`, `fit` or a percentage. */
  zoom = DEFAULT_SETTINGS.zoom;
  view = null;
  panels = [];
  #scale = 1;
  #charactersByText = new Map();
  #highlighter = null;
  #elements = {};
  #onZoom;

  /** @param onZoom Called after the user changes `zoom`. */
  constructor(parent, onZoom) {
    this.#onZoom = onZoom;
    this.root = appendElement(parent, "div", { className: "graph-view" });
    const header = appendElement(this.root, "div", { className: "graph-header" });
    const toolbar = appendElement(header, "div", { className: "controls" });
    const elements = this.#elements;
    elements.name = appendElement(toolbar, "h2", { className: "graph-name" });
    elements.score = appendElement(toolbar, "span", { className: "score" });
    const buttons = appendElement(toolbar, "span", { className: "controls trailing" });
    appendButton(buttons, "−", "Zoom out (-)", () => this.zoomBy(-1));
    elements.zoom = appendButton(buttons, "", "Reset the zoom (0)", () => this.setZoom("auto"));
    elements.zoom.className = "zoom";
    appendButton(buttons, "+", "Zoom in (+)", () => this.zoomBy(1));
    elements.fit = appendButton(buttons, "Fit", "Fit the whole graph (f)", () => this.toggleFit());
    elements.sentences = appendElement(header, "div");
    elements.panels = appendElement(this.root, "div", { className: "panels" });
    elements.panels.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    new ResizeObserver(() => this.applyZoom()).observe(elements.panels);
  }

  /** Render `view`, or nothing if it is null. */
  show(view) {
    const { name, score, sentences, panels } = this.#elements;
    this.view = view;
    name.textContent = view ? joinParts(view.id, view.group) : "";
    score.textContent = view ? joinParts(view.score && formatScore(view.score), view.confidence) : "";
    sentences.replaceChildren();
    panels.replaceChildren();
    const panelData = view?.panels ?? [];
    const texts = new Set(panelData.map((data) => data.text));
    this.#charactersByText = new Map([...texts].map((text) => [text, renderSentence(sentences, text)]));
    this.panels = panelData.map((data) => new Panel(panels, view, data, this.#charactersByText.get(data.text)));
    this.#highlighter = new Highlighter(this.root, this.panels, [...this.#charactersByText.values()].flat());
    this.applyZoom();
    for (const panel of this.panels) panel.revealFirst(panel.nodes.map((node) => node.element));
  }

  /** Mark the id, words, nodes and edges that match one of `terms`, and scroll to the first in each panel. */
  markHits(terms) {
    const items = this.panels.flatMap((panel) => [...panel.nodes, ...panel.edges]);
    const hits = terms.flatMap((term) => [
      ...(this.view && term.matchesId(this.view.id) ? [this.#elements.name] : []),
      ...items.filter((item) => term.matchesLabels(item.labels)).map((item) => item.element),
      ...[...this.#charactersByText].flatMap(([text, characters]) =>
        term.findCharacterIndices(text).map((index) => characters[index]),
      ),
    ]);
    assignClass(this.root, "hit", hits);
    for (const panel of this.panels) panel.revealFirst(hits);
  }

  clearPin() {
    this.#highlighter?.pin([]);
  }

  setZoom(zoom, origin) {
    this.zoom = zoom;
    this.applyZoom(origin);
    this.#onZoom();
  }

  zoomBy(stepCount, origin) {
    const scale = clamp(this.#scale * ZOOM_STEP ** stepCount, MIN_SCALE, MAX_SCALE);
    this.setZoom((100 * scale).toFixed(1), origin);
  }

  toggleFit() {
    this.setZoom(this.zoom === "fit" ? "auto" : "fit");
  }

  /** Arrange and scale the panels for `zoom`. `origin` is a point that stays fixed in the panel under it. */
  applyZoom(origin) {
    const { panels, zoom, fit } = this.#elements;
    // Two panels are side by side or stacked, whichever fits them at the larger scale.
    const getMaximum = (key) => Math.max(...this.panels.map((panel) => panel[key]));
    const [scaleX, scaleY] = [panels.clientWidth / getMaximum("width"), panels.clientHeight / getMaximum("height")];
    panels.classList.toggle("stacked", scaleX < scaleY && scaleX < 2);
    const fitScale = Math.min(1, ...this.panels.map((panel) => panel.fitScale));
    if (this.zoom === "fit") this.#scale = Math.max(fitScale, Number.EPSILON);
    else if (Number(this.zoom) > 0) this.#scale = clamp(this.zoom / 100, MIN_SCALE, MAX_SCALE);
    else this.#scale = Math.max(fitScale, MIN_LEGIBLE_SCALE);
    for (const panel of this.panels) {
      panel.setScale(this.#scale, origin && panel.viewport.contains(origin.target) ? origin : undefined);
    }
    zoom.textContent = `${Math.round(100 * this.#scale)}%`;
    fit.ariaPressed = String(this.zoom === "fit");
  }

  #handleWheel(event) {
    // A pinch on a touchpad also sets `ctrlKey`.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomBy(clamp(-event.deltaY / WHEEL_PIXELS_PER_STEP, -1, 1), event);
  }
}

function formatScore({ g: goldCount, s: systemCount, c: matchCount, f: f1 }) {
  const errors = `${goldCount - matchCount} missing, ${systemCount - matchCount} surplus`;
  return `F1 ${f1.toFixed(3)}: ${matchCount} matched, ${errors}`;
}

/** Return an element for each code point. Anchors count code points, and string indices count UTF-16 units. */
function renderSentence(parent, text) {
  const paragraph = appendElement(parent, "p", { className: "sentence", dir: "auto" });
  return Array.from(text, (textContent) => appendElement(paragraph, "span", { textContent }));
}
