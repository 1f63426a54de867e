// The entry point of the page that `mrp show` writes.

const viewer = mountViewer(document.getElementById("viewer"), { title: document.title, useUrl: true });
viewer.setViews(JSON.parse(document.getElementById("data").textContent));
viewer.focusList();
