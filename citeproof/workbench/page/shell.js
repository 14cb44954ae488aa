// What every screen shares: the state of saving, notices, dialogs, the keys and the focus.

/** Says whether all is saved. `tone` is `good`, `doubt` or `bad`. */
function showSaveState(text, tone) {
  const state = document.getElementById("save-state");
  state.className = tone;
  if (state.textContent !== text) {
    state.textContent = text;
  }
}

/** Tells a screen reader what has happened. */
function announce(text) {
  document.getElementById("announcement").textContent = text;
}

const notices = new Map();

/** Shows a notice until it is cleared. It takes the place of the one with the same name. */
function notify(name, tone, text, ...buttons) {
  if (notices.get(name)?.firstChild.textContent === text) {
    return;
  }
  clearNotice(name);
  const actions = buttons.length ? buttons : [button("Dismiss", () => clearNotice(name))];
  notices.set(name, el("div", { class: `notice ${tone}` }, el("p", {}, text), actions));
  document.getElementById("notices").append(notices.get(name));
}

function clearNotice(name) {
  keepingFocus(() => notices.get(name)?.remove());
  notices.delete(name);
}

/** Clears what told of a success, which has nothing to say on another screen. */
function clearGoodNotices() {
  for (const [name, notice] of notices) {
    if (notice.classList.contains("good")) {
      clearNotice(name);
    }
  }
}

function showWarnings(warnings) {
  if (warnings.length) {
    notify("warnings", "doubt", warnings.join(" "));
  }
}

/** Opens a modal dialog with a form. It closes once `submit` has succeeded, and shows the error if that fails. */
function openDialog({ title, content, submitLabel, submit }) {
  const problem = el("p", { class: "alert", role: "alert" });
  const submitButton = el("button", { type: "submit", class: "main" }, submitLabel);
  let isBusy = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (isBusy) {
      return;
    }
    isBusy = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    isBusy = false;
  }

  function onclose() {
    const isFocusLost = document.activeElement === document.body || dialog.contains(document.activeElement);
    dialog.remove();
    if (isFocusLost) {
      focusHeading();
    }
  }

  const cancel = button("Cancel", () => dialog.close());
  const ending = el("div", { class: "dialog-end" }, problem, el("div", { class: "buttons" }, submitButton, cancel));
  const form = el("form", { onsubmit }, el("h2", {}, title), content, ending);
  const dialog = el("dialog", { "aria-label": title, onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Changes the page. If that removes what had the focus, its successor gets it, or else the heading. */
function keepingFocus(change) {
  const focused = document.activeElement;
  change();
  if (focused.isConnected) {
    return;
  }
  const alike = [...document.getElementById("main").querySelectorAll(focused.tagName)];
  const successor = alike.find((each) => each.textContent === focused.textContent);
  if (successor) {
    successor.focus({ preventScroll: true });
  } else {
    focusHeading();
  }
}

/** Gives the focus to the heading of the item on the screen, or else to that of the screen. */
function focusHeading() {
  const heading = document.querySelector("#main h2[tabindex]") ?? document.querySelector("h1");
  heading?.focus({ preventScroll: true });
}

/** These need the keys themselves. */
const TAKES_KEYS = "textarea, select, input:not([type=file])";
const TAKES_ARROWS = ".zoomed .paper-sheet, figure, .wide";

/** Returns the key that was pressed. On a keyboard of another script, it is the Latin letter in the same place. */
function keyOf({ key, code }) {
  return /^[\x20-\x7e]+$/.test(key) ? key : code.replace(/^(Key|Digit)/, "");
}

/** Presses the button that shows this key. A key that is held down presses it once. */
function pressByKey(event) {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  if (event.repeat && event.target.matches("button") && event.key === "Enter") {
    event.preventDefault();
  }
  const isTaken = event.target.matches(TAKES_KEYS) || (event.key in KEY_SIGNS && event.target.matches(TAKES_ARROWS));
  if (!isPlain || event.repeat || isTaken) {
    return;
  }
  const scope = document.querySelector("dialog[open]") ?? document.getElementById("main");
  const buttons = [...scope.querySelectorAll("button[aria-keyshortcuts]")];
  const target = buttons.find((each) => each.ariaKeyShortcuts.toUpperCase() === keyOf(event).toUpperCase());
  if (target) {
    event.preventDefault();
    target.click();
  }
}
