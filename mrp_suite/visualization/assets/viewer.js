// The viewer: a searchable list of views beside the selected one.

const SEARCH_HELP = 'Whole words, labels and ids. :ARG0 is an edge or property, "two words" a phrase, * a wildcard.';

/**
 * Create a viewer that fills `container`.
 * @param options.title The heading of the list.
 * @param options.useUrl Whether the URL fragment stores the selection and the settings.
 * @returns An object with the methods `setViews(views)` and `focusList()`.
 */
function mountViewer(container, { title = "", useUrl = false } = {}) {
  return new Viewer(container, title, useUrl);
}

class Viewer {
  #views = [];
  #listedViews = [];
  #terms = [];
  /** The list button of each view. */
  #buttons = new Map();
  /** The controls that filter and sort the list, by their key in the URL fragment. */
  #controls = {};
  #elements = {};
  #graphView;
  #useUrl;

  constructor(container, title, useUrl) {
    this.#useUrl = useUrl;
    // With a tabindex, a click anywhere in the viewer keeps its keyboard shortcuts active.
    const root = appendElement(container, "div", { className: "mrp-viewer", tabIndex: -1 });
    this.#renderSidebar(root, title);
    const content = appendElement(root, "div", { className: "content" });
    this.#elements.message = appendElement(content, "p", { className: "message", role: "alert" });
    this.#graphView = new GraphView(content, () => this.#saveState());
    root.onkeydown = (event) => this.#handleKey(event);
    if (useUrl) addEventListener("hashchange", () => this.#restoreState());
  }

  /** Replace the views. The selection keeps its index, unless the URL determines it. */
  setViews(views) {
    const selectedIndex = this.#views.indexOf(this.#graphView.view);
    this.#views = views;
    this.#buttons = new Map(views.map((view) => [view, this.#createListButton(view)]));
    const { group, order } = this.#controls;
    const groups = [...new Set(views.map((view) => view.group))].filter(Boolean).sort();
    const selectedGroup = group.value;
    group.replaceChildren(new Option("all frameworks", ""), ...groups.map((name) => new Option(name, name)));
    setControlValue(group, selectedGroup);
    group.hidden = groups.length < 2;
    order.hidden = !views[0]?.score;
    if (this.#useUrl) this.#restoreState();
    else this.#updateList(views[selectedIndex]);
  }

  focusList() {
    this.#elements.list.querySelector("[tabindex='0']")?.focus({ preventScroll: true });
  }

  #renderSidebar(root, title) {
    const sidebar = appendElement(root, "nav", { ariaLabel: "Graphs" });
    if (title) appendElement(sidebar, "h1", { textContent: title });
    // Without autocomplete, a browser does not restore a value that the list does not reflect.
    const appendControl = (parent, tag, name, properties) =>
      (this.#controls[name] = appendElement(parent, tag, { name, autocomplete: "off", ...properties }));
    const placeholder = "Search words, labels and ids (/)";
    const searchProperties = { type: "search", placeholder, title: SEARCH_HELP, ariaLabel: "Search" };
    const search = appendControl(sidebar, "input", "search", searchProperties);
    const row = appendElement(sidebar, "div", { className: "controls" });
    const group = appendControl(row, "select", "group", { ariaLabel: "Framework and language", hidden: true });
    const order = appendControl(row, "select", "order", { ariaLabel: "Order", hidden: true });
    order.append(new Option("worst first", "worst"), new Option("file order", "file"));
    search.oninput = group.onchange = () => this.#updateList(this.#graphView.view);
    order.onchange = () => this.#updateList();
    this.#elements.count = appendElement(row, "span", { className: "count", role: "status" });
    this.#elements.list = appendElement(sidebar, "ol", { className: "graph-list", tabIndex: -1 });
  }

  #createListButton(view) {
    const onclick = () => {
      this.#selectView(view);
      this.focusList();
    };
    const button = appendElement(document.createElement("li"), "button", { type: "button", tabIndex: -1, onclick });
    const score = view.score && `F1 ${view.score.f.toFixed(3)}`;
    appendElement(button, "small", { textContent: joinParts(score, view.id, view.group, view.confidence) });
    appendElement(button, "span", { textContent: view.panels[0].text, dir: "auto" });
    return button;
  }

  /** Apply the controls, then select `preferredView` if it is listed, else the first view. */
  #updateList(preferredView) {
    this.#filterViews();
    const view = this.#listedViews.includes(preferredView) ? preferredView : (this.#listedViews[0] ?? null);
    this.#selectView(view, view || !this.#views.length ? "" : `No graph matches. ${SEARCH_HELP}`);
  }

  #filterViews() {
    const { search, group, order } = this.#controls;
    this.#terms = parseQuery(search.value);
    this.#listedViews = this.#views.filter(
      (view) => (!group.value || view.group === group.value) && this.#terms.every((term) => term.matchesView(view)),
    );
    if (order.value === "file") this.#listedViews.sort((a, b) => a.number - b.number);
    const { list, count } = this.#elements;
    list.replaceChildren();
    for (const view of this.#listedViews) list.append(this.#buttons.get(view).parentElement);
    count.textContent = `${this.#listedViews.length} of ${this.#views.length}`;
  }

  #selectView(view, message = "") {
    this.#showView(view, message);
    this.#saveState();
  }

  #showView(view, message) {
    this.#elements.message.textContent = message;
    // The list is one tab stop: the selected view, or the first if none is selected.
    const tabStopView = view ?? this.#listedViews[0];
    for (const [otherView, button] of this.#buttons) {
      const tabIndex = otherView === tabStopView ? 0 : -1;
      if (button.tabIndex !== tabIndex) button.tabIndex = tabIndex;
      button.ariaCurrent = otherView === view ? "true" : null;
    }
    if (view) scrollIntoContainer(this.#elements.list, this.#buttons.get(view));
    if (view !== this.#graphView.view) this.#graphView.show(view);
    this.#graphView.markHits(this.#terms);
  }

  #saveState() {
    if (!this.#useUrl) return;
    const settings = Object.fromEntries(Object.entries(this.#controls).map(([name, { value }]) => [name, value]));
    const { view, zoom } = this.#graphView;
    history.replaceState(null, "", formatFragment(this.#views, view, { ...settings, zoom }));
  }

  #restoreState() {
    const { settings, view, message = "" } = resolveFragment(this.#views, location.hash);
    const hadListFocus = this.#elements.list.contains(document.activeElement);
    for (const [name, control] of Object.entries(this.#controls)) setControlValue(control, settings[name]);
    this.#graphView.zoom = settings.zoom;
    if (view === undefined) {
      this.#updateList();
    } else {
      this.#filterViews();
      if (view && !this.#listedViews.includes(view)) {
        this.#controls.search.value = this.#controls.group.value = "";
        this.#filterViews();
      }
      this.#showView(view, message);
    }
    this.#graphView.applyZoom();
    if (hadListFocus || document.activeElement === document.body) this.focusList();
  }

  /** Select the listed view at `index`. The focus follows, unless it is in a control. */
  #selectIndex(index, focusedElement) {
    const graphView = this.#graphView;
    const view = this.#listedViews[clamp(index, 0, this.#listedViews.length - 1)];
    if (!view) return;
    const panelIndex = graphView.panels.findIndex((panel) => panel.viewport.contains(focusedElement));
    this.#selectView(view);
    if (graphView.panels[panelIndex]?.nodes.length) graphView.panels[panelIndex].moveFocus(0);
    else if (focusedElement !== this.#controls.search) this.focusList();
  }

  #handleKey(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.tagName === "SELECT") return;
    const graphView = this.#graphView;
    const selectedIndex = this.#listedViews.indexOf(graphView.view);
    const listActions = {
      ArrowDown: () => this.#selectIndex(selectedIndex + 1, target),
      ArrowUp: () => this.#selectIndex(selectedIndex - 1, target),
    };
    const focusedPanel = graphView.panels.find((panel) => panel.viewport.contains(target));
    const firstPanel = graphView.panels.find((panel) => panel.nodes.length);
    const searchActions = { ...listActions, Enter: () => this.focusList() };
    const otherActions = {
      ...listActions,
      Home: () => this.#selectIndex(0, target),
      End: () => this.#selectIndex(Infinity, target),
      ArrowRight: () => (focusedPanel ? focusedPanel.moveFocus(1) : firstPanel?.moveFocus(0)),
      ArrowLeft: () => focusedPanel?.moveFocus(-1),
      Escape: () => {
        graphView.clearPin();
        this.focusList();
      },
      "/": () => {
        this.#controls.search.focus();
        this.#controls.search.select();
      },
      "+": () => graphView.zoomBy(1),
      "=": () => graphView.zoomBy(1),
      "-": () => graphView.zoomBy(-1),
      0: () => graphView.setZoom("auto"),
      f: () => graphView.toggleFit(),
    };
    const action = (target === this.#controls.search ? searchActions : otherActions)[key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/** Set the value of an input or a select. A select that lacks `value` gets its first option. */
function setControlValue(control, value) {
  control.value = value;
  if (control.selectedIndex === -1) control.selectedIndex = 0;
}
