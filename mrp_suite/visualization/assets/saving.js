// Saving a graph as a file.

// Three times the CSS resolution is 288 dots per inch.
const PNG_SCALE = 3;
// The canvas limits that all current desktop browsers support.
const MAX_CANVAS_SIDE = 16384;
const MAX_CANVAS_AREA = 100e6;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

async function rasterizeSvg(svgBlob) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svgBlob) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { width, height } = image;
  const scale = Math.min(
    PNG_SCALE,
    MAX_CANVAS_SIDE / Math.max(width, height),
    Math.sqrt(MAX_CANVAS_AREA / (width * height)),
  );
  const canvas = new OffscreenCanvas(Math.floor(width * scale), Math.floor(height * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}

/** Download the document `svg` in `format`, which is `svg` or `png`, under a name derived from `nameParts`. */
async function saveImage(svg, nameParts, format) {
  const svgBlob = new Blob([svg], { type: "image/svg+xml" });
  const href = URL.createObjectURL(format === "png" ? await rasterizeSvg(svgBlob) : svgBlob);
  const stem = nameParts.filter(Boolean).join("-").replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-");
  Object.assign(document.createElement("a"), { href, download: `${stem}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
}
