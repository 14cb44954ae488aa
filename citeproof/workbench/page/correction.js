// The form on which a person corrects a finding. Only what they changed is sent.

// A decimal comma is refused, because `1,250` could be read in two ways.
const NUMBER_FORMATS = {
  number: { pattern: "\\s*[\\-−+]?(\\d+\\.?\\d*|\\.\\d+)([eE][\\-+]?\\d{1,2})?\\s*", title: "A number with a point, such as -0.85" },
  count: { pattern: "\\s*\\d+\\s*", title: "A whole number, without separators", inputmode: "numeric" },
};

/** Makes the control of one field. Its `read()` gives the value, which is the very same one if it was left alone. */
function fieldControl(field, value) {
  const control = controlFor(field, value);
  control.required = field.is_required;
  const untouched = control.value;

  function read() {
    const text = control.value.trim();
    if (control.value === untouched && value !== undefined) {
      return value;
    }
    if (!text) {
      return null;
    }
    if (field.type === "choice") {
      return field.choices[Number(text)][0];
    }
    return field.type in NUMBER_FORMATS ? Number(text.replace("−", "-")) : text;
  }

  const element = labelled(field.label, control, { class: field.type === "long_text" ? "field whole" : "field" });
  return { name: field.name, element, read, isFilled: untouched !== "" || field.is_required };
}

function controlFor(field, value) {
  if (field.type === "choice") {
    const options = field.choices.map(([choice, text], index) =>
      el("option", { value: index, selected: String(choice) === String(value) }, text),
    );
    return el("select", {}, el("option", { value: "" }), options);
  }
  if (field.type === "long_text") {
    return el("textarea", { rows: 3, dir: "auto" }, String(value ?? ""));
  }
  return el("input", { type: "text", value: value ?? "", autocomplete: "off", ...NUMBER_FORMATS[field.type] });
}

/** Makes the controls of a form. The empty ones are folded away. */
function fieldGroup(form, values) {
  const controls = form.map((field) => fieldControl(field, values[field.name]));
  const grid = (isFilled) => el("div", { class: "fields" }, controls.filter((each) => each.isFilled === isFilled).map((each) => each.element));
  const folded = el("details", {}, el("summary", {}, "Empty fields"), grid(false));
  // A browser cannot point at a mistake that is folded away.
  folded.addEventListener("invalid", () => folded.setAttribute("open", ""), true);
  return {
    element: [grid(true), controls.some((each) => !each.isFilled) && folded],
    read: () => Object.fromEntries(controls.map((each) => [each.name, each.read()])),
  };
}

/** Makes a list of which the person can add and remove items. `makeItem(value)` gives one's `{ element, read }`. */
function editableList(noun, values, makeItem) {
  const items = new Set();
  const list = el("div");

  function add(value) {
    const item = makeItem(value);
    const remove = () => {
      items.delete(item);
      group.remove();
      adder.focus();
    };
    const legend = el("legend", {}, value?.name ? `${noun}: ${value.name}` : noun);
    const group = el("fieldset", {}, legend, item.element, button("Remove", remove, { class: "small" }));
    items.add(item);
    list.append(group);
    return group;
  }

  const adder = button(`Add an ${noun.toLowerCase()}`, () => add().querySelector("input, textarea").focus(), { class: "small" });
  values.forEach(add);
  return { element: [list, adder], read: () => [...items].map((item) => item.read()) };
}

/** Returns a value as text in which empty fields, and the order of fields, make no difference. */
function comparable(value) {
  const isObject = (each) => each?.constructor === Object;
  const filled = (object) => Object.entries(object).filter(([, each]) => each !== null).sort();
  return JSON.stringify(value ?? null, (name, each) => (isObject(each) ? filled(each) : each));
}

/** Asks for a correction of a card. `save(changes, note)` records it. */
function askForCorrection(card, save) {
  const values = { ...card.fields, ...card.answer?.changes };
  const fields = fieldGroup(card.form, values);
  const lists = {};
  if (card.arm_form.length) {
    const quoteField = { name: "quote", label: "Text", type: "long_text", is_required: true };
    lists.arms = editableList("Arm", values.arms, (arm) => fieldGroup(card.arm_form, arm ?? {}));
    lists.extra_quotes = editableList("Extra quote", values.extra_quotes, (quote) => fieldControl(quoteField, quote));
  }
  const note = el("input", { type: "text", maxlength: LONGEST_NOTE, value: card.answer?.note });

  function submit() {
    const entered = fields.read();
    for (const [name, list] of Object.entries(lists)) {
      entered[name] = list.read();
    }
    const changes = Object.entries(entered).filter(([name, value]) => comparable(value) !== comparable(card.fields[name]));
    if (!changes.length) {
      throw new Error("Nothing is changed yet.");
    }
    return save(Object.fromEntries(changes), note.value.trim() || null);
  }

  // The dialog hides the card, so it repeats the pictures of the page.
  const pictures = el("div", { class: "reminder" }, [...reportMarkup(card.html).querySelectorAll(".crop")]);
  const parts = [fields, ...Object.values(lists)].map((part) => part.element);
  const content = el("div", { class: "correction" }, el("div", {}, parts, labelled("Note on the correction", note)), pictures);
  openDialog({ title: "Correct this row", content, submitLabel: "Save correction", submit });
}
