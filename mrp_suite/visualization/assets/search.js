// Exact search for ids, words and labels.

// Scripts without spaces have no word boundaries, so a term may start and end at any of their characters.
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED_CHARACTER = `[${UNSPACED_SCRIPTS.map((name) => `\\p{Script=${name}}`).join("")}]`;
const WORD_CHARACTER = String.raw`[[\p{L}\p{N}\p{M}]--${UNSPACED_CHARACTER}]`;
const WORD_BOUNDARY = `(?!(?<=${WORD_CHARACTER})${WORD_CHARACTER})`;

const normalizeText = (text) => text.normalize("NFD").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");

/** A search term: a quoted phrase, or a word in which `*` is a wildcard. Case is ignored. */
class SearchTerm {
  #idPattern;
  #labelPattern;
  #wordPattern;

  constructor(text, isQuoted) {
    const parts = (isQuoted ? [text] : text.split(/\*+/)).map(escapePattern);
    this.#idPattern = new RegExp(`^${parts.join(".*")}$`, "iv");
    this.#labelPattern = new RegExp(`^:?${parts.join(".*")}$`, "iv");
    const wildcard = `${WORD_CHARACTER}*`;
    this.#wordPattern = new RegExp(`${WORD_BOUNDARY}${parts.join(wildcard)}${WORD_BOUNDARY}`, "giv");
  }

  matchesId(id) {
    return this.#idPattern.test(normalizeText(id));
  }

  /** Return whether one of `labels` matches. A role, such as `:ARG0`, also matches without its colon. */
  matchesLabels(labels) {
    return labels.some((label) => this.#labelPattern.test(normalizeText(label)));
  }

  /** Return the indices of the code points of `text` that belong to a match. */
  findCharacterIndices(text) {
    const matches = [...normalizeText(text).matchAll(this.#wordPattern)];
    if (!matches.length) return [];
    // Normalization changes lengths, so map each UTF-16 unit of the normalized text to its code point.
    const indices = Array.from(text).flatMap((character, index) => Array(normalizeText(character).length).fill(index));
    return matches.flatMap((match) => indices.slice(match.index, match.index + match[0].length));
  }

  matchesView(view) {
    const matchesPanel = ({ text, nodeTerms, edgeTerms }) =>
      [nodeTerms, edgeTerms].some((terms) => terms.some((labels) => this.matchesLabels(labels))) ||
      this.findCharacterIndices(text).length > 0;
    return this.matchesId(view.id) || view.panels.some(matchesPanel);
  }
}

/** Split `query` into its terms. An unclosed quotation extends to the end. */
function parseQuery(query) {
  return [...normalizeText(query).matchAll(/"([^"]*)"?|(\S+)/g)]
    .map(([, phrase, word]) => [word ?? phrase.trim(), !word])
    .filter(([text]) => text)
    .map(([text, isQuoted]) => new SearchTerm(text, isQuoted));
}
