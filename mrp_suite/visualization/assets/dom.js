// DOM helpers.

function appendElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function appendButton(parent, textContent, title, onclick) {
  return appendElement(parent, "button", { type: "button", textContent, title, ariaLabel: title, onclick });
}

/** Give `className` to `elements`, and remove it from all other descendants of `root`. */
function assignClass(root, className, elements) {
  for (const element of root.querySelectorAll(`.${className}`)) element.classList.remove(className);
  for (const element of elements) element.classList.add(className);
}

/** Center `element` in `container` on each axis on which it is not fully visible. No ancestor scrolls. */
function scrollIntoContainer(container, element) {
  const { left, top } = container.getBoundingClientRect();
  const bounds = element.getBoundingClientRect();
  const getOffset = (start, size, containerSize) =>
    start < 0 || start + size > containerSize ? start - Math.max(0, containerSize - size) / 2 : 0;
  container.scrollBy(
    getOffset(bounds.left - left, bounds.width, container.clientWidth),
    getOffset(bounds.top - top, bounds.height, container.clientHeight),
  );
}

const joinParts = (...parts) => parts.filter(Boolean).join(" · ");
