// The list of the reviewer's own decisions, in which they find one to look at again.

const MILLISECONDS_AFTER_TYPING = 200;

class DecidedList {
  words = el("input", { type: "search", autocomplete: "off", oninput: () => this.refreshSoon() });
  list = el("div");
  element = el(
    "details",
    { class: "panel recent", ontoggle: () => this.refresh() },
    el("summary", {}, "Your decisions"),
    labelled("Words of the title", this.words),
    this.list,
  );
  /** Counts the calls of `refresh`, so that a slow one cannot replace a later one. */
  refreshes = 0;

  /** `reopen(decision)` puts a record on the screen again. */
  constructor(stage, reopen) {
    Object.assign(this, { stage, reopen });
  }

  refreshSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), MILLISECONDS_AFTER_TYPING);
  }

  async refresh() {
    if (!this.element.open) {
      return;
    }
    this.refreshes += 1;
    const refresh = this.refreshes;
    await store.send();
    const found = await store.read("decided", { stage: this.stage, words: this.words.value }).catch((error) => error.message);
    if (refresh === this.refreshes && JSON.stringify(found) !== this.shown) {
      this.shown = JSON.stringify(found);
      keepingFocus(() => fill(this.list, Array.isArray(found) ? this.view(found) : el("p", { class: "alert" }, found)));
    }
  }

  view(decisions) {
    const items = decisions.map((each) =>
      el(
        "li",
        {},
        el("bdi", { class: "title" }, titleOf(each.record)),
        el("bdi", { class: "quiet" }, choiceInWords(each.choice), each.came && `, ${each.came}`),
        button("Reopen", () => this.reopen(each)),
      ),
    );
    return items.length ? el("ol", {}, items) : el("p", { class: "quiet" }, "None.");
  }
}
