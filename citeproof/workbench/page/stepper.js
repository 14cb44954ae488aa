// A list of items beside the one that is being decided. Duplicates, Conflicts and Check are each one of these.

class Stepper {
  index = 0;
  isBusy = false;
  /** Counts the calls of `show`, so that a slow one cannot replace a later one. */
  showings = 0;
  pane = el("div", { class: "pane" });
  tally = el("p", { class: "quiet" });

  /**
   * `describe(item)` gives its `{ title, detail, state, tone, isDone }` for the list.
   * `render(item)` gives its `{ buttons, content }`, and may take its time.
   */
  constructor({ name, items, describe, render }) {
    Object.assign(this, { items, describe, render });
    this.links = items.map((item, index) => el("a", { href: location.hash, onclick: (event) => this.pick(event, index) }));
    items.forEach((item, index) => this.updateLink(index));
    const list = el("ol", { onkeydown: (event) => this.moveByArrow(event) }, this.links.map((link) => el("li", {}, link)));
    const side = el("section", { class: "panel items", "aria-label": name }, this.tally, list);
    this.element = el("div", { class: "stepper" }, this.pane, side);
  }

  pick(event, index) {
    event.preventDefault();
    this.show(index);
  }

  moveByArrow(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      this.pick(event, this.index + step);
      this.links[this.index].focus();
    }
  }

  updateLink(index) {
    const { title, detail, state, tone } = this.describe(this.items[index]);
    const link = this.links[index];
    link.tabIndex = index === this.index ? 0 : -1;
    link.ariaCurrent = String(index === this.index);
    const badge = state && el("span", { class: `state ${tone}` }, state);
    fill(link, el("bdi", { class: "title" }, title), el("bdi", { class: "quiet" }, detail), " ", badge);
  }

  async show(index) {
    const item = this.items[index];
    if (!item) {
      return;
    }
    const earlier = this.index;
    this.index = index;
    this.updateLink(earlier);
    this.showings += 1;
    const showing = this.showings;
    // What is on the screen is no longer this item, so its buttons must not act.
    this.pane.ariaBusy = "true";
    const { buttons, content } = await this.rendered(item);
    if (showing !== this.showings) {
      return;
    }
    this.pane.ariaBusy = "false";
    keepingFocus(() => fill(this.pane, el("div", { class: "actions" }, buttons, this.steps()), content));
    this.updateLink(index);
    this.links[index].closest("ol").scrollTop = this.links[index].offsetTop - this.links[index].offsetHeight * 2;
    const open = this.items.filter((each) => !this.describe(each).isDone).length;
    this.tally.textContent = open ? `${open} of ${this.items.length} to go` : `All ${this.items.length} done`;
    if (index !== earlier) {
      scrollTo(0, 0);
      announce(`${index + 1} of ${this.items.length}: ${this.describe(item).title}`);
    }
  }

  async rendered(item) {
    try {
      return await this.render(item);
    } catch (error) {
      return { content: emptyState(error.message, button("Try again", () => this.show(this.index))) };
    }
  }

  steps() {
    const step = (label, by, key) =>
      button(label, () => this.show(this.index + by), { key, "aria-disabled": String(!this.items[this.index + by]) });
    return el("span", { class: "steps" }, step("Previous", -1, "K"), step("Next", 1, "J"));
  }

  /** Returns the position of the next item that waits, or else this one's. */
  nextOpen() {
    const isOpen = (item, index) => index !== this.index && !this.describe(item).isDone;
    const later = this.items.findIndex((item, index) => index > this.index && isOpen(item, index));
    const found = later >= 0 ? later : this.items.findIndex(isOpen);
    return found >= 0 ? found : this.index;
  }

  /** Makes a button that acts only while its item is on the screen, and nothing is being saved. */
  button(label, action, attributes) {
    return decisionButton(label, () => this.isBusy || this.pane.ariaBusy === "true" || action(), attributes);
  }

  /** Runs `write`, and moves on only once that has succeeded. If it fails, the item is shown as it is now. */
  async save(write, { stay = false } = {}) {
    const index = this.index;
    let isSaved = false;
    this.isBusy = true;
    clearNotice("write");
    try {
      await write();
      isSaved = true;
    } finally {
      this.isBusy = false;
      this.updateLink(index);
      this.show(isSaved && !stay && index === this.index ? this.nextOpen() : this.index);
    }
  }

  /** Does as `save` does, and tells of a failure in a notice. */
  saveOrTell(write, options) {
    this.save(write, options).catch(showFailedWrite);
  }
}

function showFailedWrite(error) {
  notify("write", "bad", `Not saved. ${error.message}`);
}
