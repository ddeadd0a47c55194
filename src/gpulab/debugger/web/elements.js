// Builds the page's elements. Text always goes in as text, so nothing in a recording can become markup.

function filled(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child || child === 0) element.append(child);
  return element;
}

export const html = (tag, properties = {}, ...children) => filled(document.createElement(tag), properties, children);

export const svg = (tag, properties = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const classes = flags => Object.keys(flags).filter(name => flags[name]).join(" ");

export const range = (length, first = 0) => Array.from({ length: Math.max(length, 0) }, (_, i) => first + i);

// As the kernel would name a block or a thread.
export function indexText(number, size) {
  const index = [number % size[0], Math.floor(number / size[0]) % size[1], Math.floor(number / size[0] / size[1])];
  const used = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  return used === 1 ? String(number) : `(${index.slice(0, used).join(", ")})`;
}

// A recording brings the translations for its reader's language.
let words = {};
export const useWords = own => (words = own ?? {});
export const _ = (text, fields = {}) => (Object.hasOwn(words, text) ? words[text] : text).replace(/\{(\w+)\}/g, (all, name) => fields[name] ?? all);
