// The server's page: a form whose text is parsed into every loaded framework and shown in the viewer.
"use strict";

const form = document.querySelector("form");
const viewerContainer = document.getElementById("viewer");
const viewer = mountViewer(viewerContainer);
/** Aborts the previous request, whose response must not replace that of a later one. */
let abortController = new AbortController();

function showStatus(message, isError = false) {
  const status = document.getElementById("status");
  status.textContent = message;
  status.classList.toggle("error", isError);
}

/** Return the JSON of a successful response, or throw an error with the server's message. */
async function fetchJson(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("the server is not reachable");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new Error(body.detail ?? `HTTP status ${response.status}`);
}

async function showFrameworks() {
  const { frameworks } = await fetchJson("health");
  document.getElementById("frameworks").textContent = Object.keys(frameworks).join(", ").toUpperCase();
  const languages = [...new Set(Object.values(frameworks).flat())];
  const { language } = form.elements;
  language.append(...languages.map((code) => new Option(code, code)));
  language.hidden = languages.length < 2;
}

async function parseText() {
  abortController.abort();
  abortController = new AbortController();
  const { signal } = abortController;
  const { text, language } = form.elements;
  const body = JSON.stringify({
    sentences: [text.value.toWellFormed()],
    language: language.hidden ? null : language.value,
    split_sentences: true,
    alignments: true,
    confidence: true,
  });
  showStatus("Parsing…");
  try {
    const headers = { "Content-Type": "application/json" };
    const { views, warnings } = await fetchJson("views", { method: "POST", headers, body, signal });
    showStatus(views.length ? warnings.join("\n") : "The text has no sentence.");
    viewerContainer.hidden = !views.length;
    viewer.setViews(views);
  } catch (error) {
    if (signal.aborted) return;
    viewerContainer.hidden = true;
    showStatus(`Error: ${error.message}`, true);
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  parseText();
};
form.elements.text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
showFrameworks().catch((error) => showStatus(`Error: ${error.message}`, true));
