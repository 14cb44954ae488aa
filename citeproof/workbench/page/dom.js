// Makes elements. A string always becomes text, never markup.

const given = JSON.parse(document.getElementById("given").textContent);

/** Makes an element. An attribute such as `onclick` is a listener; one that is false or null is left out. */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. Lists are flattened, and what is false or null is left out. */
function fill(element, ...children) {
  const isShown = (child) => child !== false && child !== null && child !== undefined;
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) {
    element.append(child);
  }
}

const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→" };

/** Makes a button. `key` presses it too, and is shown on it. */
function button(label, action, { key = null, ...attributes } = {}) {
  const hint = key && el("kbd", { "aria-hidden": "true" }, KEY_SIGNS[key] ?? key);
  return el("button", { type: "button", onclick: action, "aria-keyshortcuts": key, ...attributes }, label, hint);
}

/** Makes a button that decides and moves on. The second click of a double click must not decide the next item. */
function decisionButton(label, action, attributes) {
  return button(label, (event) => event.detail > 1 || action(), attributes);
}

let labelCount = 0;

/** Puts a label before a control. */
function labelled(text, control, attributes = {}) {
  labelCount += 1;
  control.id = `control-${labelCount}`;
  return el("div", { class: "field", ...attributes }, el("label", { for: control.id }, text), control);
}

/** Makes a menu of `[value, text]` pairs. */
function menu(options, chosen, onChoice) {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("select", { onchange: (event) => onChoice(event.target.value) }, items);
}

/** Parses markup from the report's templates, which escape all that users wrote. Nothing else is ever parsed. */
function reportMarkup(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const link of template.content.querySelectorAll("a[href^='http']")) {
    link.target = "_blank";
    link.rel = "noreferrer";
  }
  return template.content;
}

/** Makes what a screen shows when it has no item to work on. */
function emptyState(heading, ...rest) {
  return el("div", { class: "panel empty" }, el("h2", { tabindex: -1 }, heading), rest);
}

function waitingState(text) {
  return el("p", { class: "waiting", role: "status" }, text);
}

/** Writes a count with its noun, such as `1,204 records`. */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
