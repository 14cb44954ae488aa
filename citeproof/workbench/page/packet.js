// The second way of saving: in the browser, and then to a file that the co-author sends back.

const DECISIONS_SHOWN = 20;

class PacketStore {
  constructor() {
    document.getElementById("saving").append(button("Save answers", () => this.saveAnswers(), { class: "main" }));
    addEventListener("storage", () => this.showState());
    addEventListener("beforeunload", (event) => this.isAtRisk() && event.preventDefault());
    this.showState();
  }

  /** Answers as the server would. */
  async read(name, parameters) {
    if (name === "queue" || name === "decided") {
      return this[name](parameters);
    }
    const cards = given.packet.cards.map((card) => this.withAnswer(card));
    return name === "rows" ? cards : cards.find((card) => card.kind === parameters.kind && card.id === parameters.id);
  }

  queue({ skip }) {
    const { records } = given.packet.queue;
    const decided = new Set(shelf.values("vote:").map((vote) => vote.paper_ref));
    const waiting = records.filter((record) => !decided.has(record.paper_ref));
    const skipped = new Set(skip);
    return {
      ...given.packet.queue,
      records: waiting.filter((record) => !skipped.has(record.paper_ref)),
      remaining: waiting.length,
      decided: decided.size,
    };
  }

  decided({ words }) {
    const records = new Map(given.packet.queue.records.map((record) => [record.paper_ref, record]));
    const wanted = words.toLowerCase().split(/\s+/);
    return shelf
      .values("vote:")
      .sort((one, other) => other.decided_at.localeCompare(one.decided_at))
      .map(({ paper_ref, decision, reason }) => ({ record: records.get(paper_ref), choice: { decision, reason } }))
      .filter(({ record }) => wanted.every((word) => titleOf(record).toLowerCase().includes(word)))
      .slice(0, DECISIONS_SHOWN);
  }

  withAnswer(card) {
    const answer = shelf.get(`sign-off:${card.kind}:${card.id}`);
    return answer ? { ...card, verdict: VERDICT_OF_ACTION[answer.action], answer } : card;
  }

  /** Keeps a sign-off, or takes it back. `seen` is the answer that the page showed. */
  async write(name, { seen, ...signOff }) {
    const key = `sign-off:${signOff.kind}:${signOff.id}`;
    if (shelf.get(key)?.decided_at !== seen?.decided_at) {
      throw new CallFailed("changed_meanwhile", "You have answered this row in another tab. Look at it again.");
    }
    this.keep(key, name === "sign" ? { ...signOff, decided_at: new Date().toISOString() } : null);
    return { warnings: [] };
  }

  vote(vote) {
    const key = `vote:${vote.paper_ref}`;
    const present = shelf.get(key);
    const keep = () => {
      clearNotice(key);
      this.keep(key, vote.wanted && answeredVote(vote));
    };
    if (!present || isSameChoice(present, vote.seen)) {
      keep();
    } else if (!isSameChoice(present, vote.wanted)) {
      const why = `In another tab you chose “${choiceInWords(present)}”.`;
      showRefusedVote(key, vote, why, keep, () => clearNotice(key));
    }
  }

  unsent() {
    return [];
  }

  async send() {}

  keep(key, answer) {
    if (answer) {
      shelf.set(key, answer);
    } else {
      shelf.remove(key);
    }
    shelf.set("state", "changed");
    this.showState();
  }

  saveAnswers() {
    const name = saveAnswerFile(shelf.values("vote:"), shelf.values("sign-off:"));
    shelf.set("state", "downloaded");
    this.showState();
    notify("answers", "good", `Your browser is saving ${name}. Send that file back. You can go on, and save again.`);
  }

  /** Returns whether closing the tab would lose an answer. */
  isAtRisk() {
    return shelf.unkept.size > 0 && shelf.get("state") === "changed";
  }

  showState() {
    if (this.isAtRisk()) {
      showSaveState("This browser cannot keep your answers. Save them before you close the tab.", "bad");
    } else if (shelf.get("state") === "changed") {
      showSaveState("Kept in this browser, not yet in a file", "doubt");
    } else {
      showSaveState(shelf.get("state") ? "All answers downloaded" : "", "good");
    }
  }
}
