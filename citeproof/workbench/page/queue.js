// The records that wait at one stage. Some are always fetched ahead, so a decision never waits for the server.

const FEWEST_RECORDS_AHEAD = 10;
const DECISIONS_BETWEEN_RANKINGS = 5;
const MILLISECONDS_TO_WAIT_FOR_A_RANKING = 2500;
const STEPS_TO_UNDO = 100;

class Queue {
  /** The record on the screen, and those that were brought back. No new ranking changes these. */
  front = [];
  ahead = [];
  /** What was decided here, and may still stand in a reply that is on its way. */
  passed = new Set();
  changes = 0;
  changesAtLastFetch = 0;
  isFetching = false;
  /** Whether the server is still making its first ranking. Until then, records are fetched as imported. */
  isRanking = false;
  /** The order of the records that are ahead. */
  fetchedOrder = null;
  /** Why no more records can be fetched just now. */
  obstacle = null;

  constructor(stage, order, onFetched) {
    Object.assign(this, { stage, order, onFetched });
    this.aside = shelf.values(`aside:${stage}:`);
    this.steps = tabShelf.get(`steps:${stage}`) ?? [];
  }

  get current() {
    return this.front[0];
  }

  /** Whether the last reply left records out, other than those that are put aside. */
  get hasMore() {
    return this.remaining > this.front.length + this.ahead.length + this.aside.length;
  }

  /** Fetches the first records. A large review takes long to rank at first, and screening does not wait for that. */
  async start() {
    if (this.order === "likely") {
      await Promise.race([this.rank(), new Promise((resolve) => setTimeout(resolve, MILLISECONDS_TO_WAIT_FOR_A_RANKING))]);
    }
    await this.fetch();
  }

  async rank() {
    this.isRanking = true;
    // A failure shows when the records are fetched.
    await store.read("queue", { stage: this.stage, order: "likely", limit: 1 }).catch(() => {});
    this.isRanking = false;
    this.onFetched();
  }

  async fetch() {
    await store.send();
    const unsent = store.unsent().filter((vote) => vote.stage === this.stage);
    const skip = [...this.aside, ...unsent].map((each) => each.paper_ref);
    const changes = this.changes;
    const order = this.isRanking ? "imported" : this.order;
    const reply = await store.read("queue", { stage: this.stage, order, skip });
    this.fetchedOrder = order;
    this.changesAtLastFetch = changes;
    // The reply's counts are exact only if no decision was on its way meanwhile.
    if (!this.protocol || (changes === this.changes && !unsent.length)) {
      this.passed.clear();
      this.remaining = reply.remaining;
      this.decided = reply.decided;
    }
    this.protocol = { criteria: reply.criteria, terms: reply.terms, reasons: reply.reasons };
    this.progress = reply.progress;
    const held = new Set([...this.front, ...this.aside].map((record) => record.paper_ref));
    this.ahead = reply.records.filter(({ paper_ref }) => !held.has(paper_ref) && !this.passed.has(paper_ref));
    this.moveUp();
  }

  /** Fetches in the background if few records are left, or if the ranking has more to learn from. */
  async fetchIfDue({ isOutdated = false } = {}) {
    const changes = this.changes - this.changesAtLastFetch;
    const isRunningOut = this.ahead.length < FEWEST_RECORDS_AHEAD && (changes > 0 || this.obstacle);
    const canRank = this.order === "likely" && !this.isRanking;
    const isRankingOld = canRank && (this.fetchedOrder !== "likely" || changes >= DECISIONS_BETWEEN_RANKINGS);
    if (this.isFetching || !(isOutdated || isRunningOut || isRankingOld)) {
      return;
    }
    this.isFetching = true;
    try {
      await this.fetch();
      this.obstacle = null;
    } catch (error) {
      this.obstacle = error.message;
    }
    this.isFetching = false;
    this.onFetched();
  }

  moveUp() {
    if (!this.front.length && this.ahead.length) {
      this.front.push(this.ahead.shift());
    }
  }

  decide(choice) {
    const record = this.front.shift();
    this.vote(record, choice, record.earlier ?? null);
    this.passed.add(record.paper_ref);
    this.finish([...this.steps, { record, choice }]);
  }

  putAside() {
    const record = this.front.shift();
    if (record.earlier) {
      this.finish(this.steps);
      return;
    }
    this.aside.push(record);
    shelf.set(this.asideKey(record), record);
    this.finish([...this.steps, { record, choice: null }]);
  }

  /** Takes the last step back, and shows its record again. */
  undo() {
    const { record, choice } = this.steps.at(-1);
    if (choice) {
      this.vote(record, record.earlier ?? null, choice);
    }
    this.bringToFront([record]);
    this.finish(this.steps.slice(0, -1));
  }

  /** Shows a decided record again. Its `earlier` decision stands until another is made. */
  reopen({ record, choice }) {
    this.bringToFront([{ ...record, earlier: choice }]);
  }

  bringBackAside() {
    this.bringToFront(this.aside);
    this.finish(this.steps.filter((step) => step.choice));
  }

  bringToFront(records) {
    const refs = new Set(records.map((record) => record.paper_ref));
    const others = (list) => list.filter((record) => !refs.has(record.paper_ref));
    records.forEach((record) => shelf.remove(this.asideKey(record)));
    this.aside = others(this.aside);
    this.ahead = others(this.ahead);
    this.front = [...records, ...others(this.front)];
  }

  vote(record, wanted, seen) {
    const decided_at = new Date().toISOString();
    store.vote({ paper_ref: record.paper_ref, title: titleOf(record), stage: this.stage, wanted, seen, decided_at });
    const more = (wanted ? 1 : 0) - (seen ? 1 : 0);
    this.decided += more;
    this.remaining -= more;
  }

  finish(steps) {
    this.steps = steps.slice(-STEPS_TO_UNDO);
    tabShelf.set(`steps:${this.stage}`, this.steps);
    this.changes += 1;
    this.moveUp();
    this.fetchIfDue();
  }

  asideKey(record) {
    return `aside:${this.stage}:${record.paper_ref}`;
  }
}
