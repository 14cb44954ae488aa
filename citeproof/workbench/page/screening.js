// The screen Screening: one record at a time, decided by one key.

const ORDERS = [
  ["likely", "Likely first"],
  ["imported", "As imported"],
];

async function showScreening(view, namedStage) {
  const stage = given.packet?.stage ?? (namedStage === "full_text" ? "full_text" : "title_abstract");
  const order = given.packet ? "imported" : (shelf.get("order") ?? "likely");
  if (given.packet) {
    fill(view.tools, el("span", { class: "quiet" }, new Map(STAGES).get(stage)));
  } else {
    const reorder = (chosen) => {
      shelf.set("order", chosen);
      view.reload();
      focusHeading();
    };
    fill(view.tools, stageLinks("screening", stage), labelled("Order", menu(ORDERS, order, reorder), { class: "field inline" }));
  }
  fill(view.body, waitingState(order === "likely" ? "Ranking the records…" : "Reading the records…"));
  const screen = new ScreeningScreen(stage, order);
  await screen.queue.start();
  if (!namedStage && !given.packet && !screen.queue.remaining && (await hasFullTexts()) && view.body.isConnected) {
    location.replace("#screening/full_text");
  }
  fill(view.body, screen.element);
  // Another tab may have decided some of the records that are fetched ahead.
  window.onfocus = () => screen.queue.fetchIfDue({ isOutdated: true });
  screen.onFetched();
}

async function hasFullTexts() {
  const { remaining } = await store.read("queue", { stage: "full_text", limit: 1 });
  return remaining > 0;
}

function stageLinks(screen, chosen) {
  const links = STAGES.map(([stage, name]) => el("a", { href: `#${screen}/${stage}`, "aria-current": String(stage === chosen) }, name));
  return el("nav", { class: "switch", "aria-label": "Stage" }, links);
}

class ScreeningScreen {
  actions = el("div", { class: "actions" });
  reasons = el("div", { class: "reasons", role: "group", "aria-label": "Reasons" });
  pane = el("div");
  progress = el("section", { class: "panel", "aria-label": "Progress" });
  guide = el("div", { class: "guide" });
  /** The record in the pane. It is drawn again only when it changes, so that reading is not disturbed. */
  shown = null;

  constructor(stage, order) {
    this.queue = new Queue(stage, order, () => this.onFetched());
    this.decided = new DecidedList(stage, (decision) => {
      this.act("Reopened", () => this.queue.reopen(decision));
      focusHeading();
    });
    this.element = el(
      "div",
      { class: "screening with-aside" },
      el("div", { class: "pane" }, this.actions, this.reasons, this.pane),
      el("aside", {}, this.progress, this.guide, this.decided.element),
    );
  }

  onFetched() {
    if (this.element.isConnected) {
      this.update();
      setTimeout(() => this.queue.fetchIfDue(), this.queue.obstacle ? MILLISECONDS_BETWEEN_TRIES : 0);
    }
  }

  act(told, change) {
    change();
    this.update();
    scrollTo(0, 0);
    announce(this.queue.current ? `${told}. Now: ${titleOf(this.queue.current)}` : `${told}.`);
  }

  decide(decision, reason = null) {
    if (this.queue.current) {
      this.act(choiceInWords({ decision, reason }), () => this.queue.decide({ decision, reason }));
    }
  }

  update() {
    const { current, protocol } = this.queue;
    const guideKey = JSON.stringify([protocol, withOwnReasons([])]);
    keepingFocus(() => {
      if (!current || current !== this.shown) {
        fill(this.pane, current ? this.recordPanel(current) : this.endPanel());
        this.shown = current;
      }
      if (guideKey !== this.guideKey) {
        fill(this.guide, criteriaView(protocol));
        fill(this.reasons, el("span", { class: "quiet" }, "Exclude as"), this.keyedReasons());
        this.guideKey = guideKey;
      }
      this.updateActions();
      fill(this.progress, this.progressView());
    });
    this.decided.refreshSoon();
  }

  /** The buttons are made once, so that none is replaced under the pointer. */
  updateActions() {
    const { queue } = this;
    if (!this.undoButton) {
      const exclude = () => queue.current && askForReason(queue.protocol.reasons, (reason) => this.decide("exclude", reason));
      const undo = () => queue.steps.length && this.act("Undone", () => queue.undo());
      const putAside = () => queue.current && this.act("Put aside", () => queue.putAside());
      this.undoButton = button("Undo", undo, { key: "U", class: "last" });
      fill(
        this.actions,
        decisionButton("Include", () => this.decide("include"), { key: "I", class: "main" }),
        decisionButton("Exclude", exclude, { key: "E", class: "negative" }),
        queue.stage === "full_text" && decisionButton("Not retrieved", () => this.decide("not_retrieved"), { key: "N" }),
        decisionButton("Put aside", putAside, { key: "A" }),
        this.undoButton,
      );
    }
    for (const each of this.actions.children) {
      each.ariaDisabled = String(each === this.undoButton ? !queue.steps.length : !queue.current);
    }
  }

  recordPanel(record) {
    const hasPages = this.queue.stage === "full_text" && !given.packet;
    const [next] = [...this.queue.front.slice(1), ...this.queue.ahead];
    const pager = hasPages && new Pager(record.paper_ref).element;
    if (hasPages && next?.in_library) {
      drawnPage(next.paper_ref, 1, null);
    }
    const earlier = record.earlier && `Your decision is “${choiceInWords(record.earlier)}”. It stays if you put this aside.`;
    return el(
      "div",
      { class: hasPages ? "panel with-pages" : "panel" },
      earlier && el("p", { class: "concern doubt" }, earlier),
      recordView(record, this.queue.protocol.terms),
      pager,
    );
  }

  endPanel() {
    const { queue } = this;
    if (queue.hasMore) {
      return emptyState("Waiting for more records", el("p", {}, queue.obstacle));
    }
    if (queue.aside.length) {
      return emptyState("Only what you put aside is left", el("p", {}, "Bring it back when you are ready."));
    }
    if (given.packet) {
      return emptyState("You have screened every record", el("p", {}, "Save your answers, and send that file back."));
    }
    const onward = queue.stage === "full_text" ? ["#conflicts", "Go on to the conflicts"] : ["#screening/full_text", "Go on to the papers"];
    return emptyState("No record waits for you at this stage", el("a", { href: onward[0] }, onward[1]));
  }

  keyedReasons() {
    const buttons = reasonButtons(this.queue.protocol.reasons, (reason) => this.decide("exclude", reason));
    return buttons.slice(0, REASONS_WITH_A_KEY);
  }

  progressView() {
    const { queue } = this;
    const total = queue.decided + queue.remaining;
    const bringBack = () => this.act("Brought back", () => queue.bringBackAside());
    return [
      el("p", {}, el("b", {}, queue.decided.toLocaleString("en")), ` of ${total.toLocaleString("en")} screened`),
      el("progress", { max: Math.max(total, 1), value: queue.decided, "aria-label": "Screened" }),
      queue.fetchedOrder !== queue.order && el("p", { class: "quiet" }, "The records are being ranked. Until then, they come as imported."),
      queue.remaining > 0 && queue.progress?.recent_screened > 0 && stoppingView(queue.progress),
      queue.aside.length > 0 && button(`Bring back ${counted(queue.aside.length, "record")}`, bringBack, { key: "B" }),
    ];
  }
}

/** Shows the advice on stopping. It is only ever advice: the records that are left stay in the queue. */
function stoppingView({ recent_included, recent_screened, stopping }) {
  const recent = `You included ${recent_included} of your last ${recent_screened}.`;
  if (!stopping) {
    return el("p", { class: "quiet" }, recent);
  }
  if (stopping.met) {
    return [el("p", { class: "quiet" }, recent), el("p", { class: "concern good quiet" }, stopping.note)];
  }
  const target = `${Math.round(stopping.recall_target * 100)}%`;
  return el("p", { class: "quiet" }, `${recent} The stopping test does not yet show that you have found ${target}.`);
}
