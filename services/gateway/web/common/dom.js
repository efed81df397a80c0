// Building elements. A string only ever becomes a text node or an attribute's value.

const SVG = "http://www.w3.org/2000/svg";

const isAttributes = (given) => given?.constructor === Object;

const nodes = (children) =>
  children.flat(Infinity).filter((child) => child === 0 || (child && child !== true));

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = isAttributes(content[0]) ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The policy forbids a `style` attribute, but not setting its properties.
    else if (name === "style")
      for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (name.startsWith("aria-") && typeof value === "boolean")
      element.setAttribute(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined)
      element.setAttribute(name, value);
  }
  return fill(element, content);
}

/** h("a.quiet", {href}, "Back"). Children may be nested in arrays, and false ones are left out. */
export const h = (selector, ...content) =>
  build((tag) => document.createElement(tag), selector, content);

export const svg = (selector, ...content) =>
  build((tag) => document.createElementNS(SVG, tag), selector, content);

export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of nodes(children)) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** As `fill`, and if the keyboard was on something with a `data-key`, it stays on its successor. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const button = (selector, onclick, ...content) =>
  h(
    `button${selector}`,
    { type: "button", onclick, ...(isAttributes(content[0]) && content.shift()) },
    content,
  );

export const field = (label, control) => h("label.field", h("span", label), control);

export const check = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** Options are `[value, label]` pairs. */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** A form that hands its named values to `onSubmit`, and never leaves the page. */
export function form(selector, onSubmit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
  };
  return h(
    `form${selector}`,
    { onsubmit, ...(isAttributes(content[0]) && content.shift()) },
    content,
  );
}
