// The URL fragment, which stores the selected graph and the state of every control.

const DEFAULT_SETTINGS = { search: "", group: "", order: "worst", zoom: "auto" };
const FRAGMENT_KEYS = ["id", "number", ...Object.keys(DEFAULT_SETTINGS)];

function formatFragment(views, view, settings) {
  const parameters = new URLSearchParams(view ? { id: view.id } : {});
  if (view && views.some((other) => other !== view && other.id === view.id)) parameters.set("number", view.number);
  for (const [name, value] of Object.entries(settings)) {
    if (value !== DEFAULT_SETTINGS[name]) parameters.set(name, value);
  }
  return `#${parameters}`;
}

/**
 * Resolve `#id=ID&search=...`, `#NUMBER` or `#ID`.
 * @returns {{settings, view, message}} `view` is undefined if the fragment names no graph, and null if it
 *   names one that `views` lacks.
 */
function resolveFragment(views, fragment) {
  const text = fragment.slice(1);
  const parameters = new URLSearchParams(text);
  if (text && !FRAGMENT_KEYS.some((key) => text.startsWith(`${key}=`))) {
    const name = new URLSearchParams(`name=${text.replace(/[+&]/g, encodeURIComponent)}`).get("name");
    return { settings: DEFAULT_SETTINGS, ...resolveName(views, name) };
  }
  const settings = Object.fromEntries(
    Object.entries(DEFAULT_SETTINGS).map(([name, value]) => [name, parameters.get(name) ?? value]),
  );
  const keys = ["id", "number"].filter((key) => parameters.has(key));
  if (!keys.length) return { settings };
  const view = views.find((view) => keys.every((key) => String(view[key]) === parameters.get(key)));
  if (view) return { settings, view };
  return { settings, ...reportMissingView(keys.map((key) => `the ${key} ${parameters.get(key)}`).join(" and ")) };
}

/** Resolve a graph's number in its file or, if no graph has that number, its id. */
function resolveName(views, name) {
  const viewByNumber = views.find((view) => String(view.number) === name);
  const viewById = views.find((view) => view.id === name);
  if (viewByNumber && viewById && viewByNumber.id !== name) {
    return { view: viewByNumber, message: `This is graph number ${name}. For the id ${name}, open #id=${name}.` };
  }
  const view = viewByNumber ?? viewById;
  return view ? { view } : reportMissingView(`the number or id ${name}`);
}

const reportMissingView = (description) => ({ view: null, message: `No graph on this page has ${description}.` });
