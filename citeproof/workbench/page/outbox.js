// The first way of saving: to the server, as each decision is made. `packet.js` has the other, with the same methods.
//
// A vote does not hold up the next record. It goes on the shelf first, and leaves it only when the server has
// committed it, so any tab can send it later. Every other decision waits for its reply.

const MILLISECONDS_BETWEEN_TRIES = 1500;

class ServerStore {
  /** The writes that wait for their reply. */
  writesUnderWay = 0;
  hasWritten = false;
  hasFailedWrite = false;
  /** Why the votes cannot be sent just now. */
  obstacle = null;
  lastTime = 0;
  shownRefusals = [];

  constructor() {
    addEventListener("storage", () => this.showState());
    addEventListener("beforeunload", (event) => shelf.unkept.size && this.unsent().length && event.preventDefault());
    setInterval(() => this.isSending || this.send(), MILLISECONDS_BETWEEN_TRIES);
    this.send();
  }

  read(name, parameters) {
    return callServer(name, parameters);
  }

  async write(name, parameters) {
    this.writesUnderWay += 1;
    this.showState();
    try {
      const reply = await callServer(name, parameters);
      this.hasWritten = true;
      this.hasFailedWrite = false;
      showWarnings(reply.warnings);
      return reply;
    } catch (error) {
      this.hasFailedWrite = true;
      throw error;
    } finally {
      this.writesUnderWay -= 1;
      this.showState();
    }
  }

  /** Changes the reviewer's vote on a record from `seen` to `wanted`. Null is no vote. */
  vote(vote) {
    const isOnSamePaper = (each) => each.paper_ref === vote.paper_ref && each.stage === vote.stage;
    const refused = shelf.values("outbox:").find((each) => each.refusal && isOnSamePaper(each));
    if (refused) {
      shelf.remove(refused.key);
    }
    if (vote.wanted || !refused) {
      this.lastTime = Math.max(Date.now(), this.lastTime + 1);
      const key = `outbox:${this.lastTime}:${crypto.randomUUID()}`;
      shelf.set(key, { ...vote, key });
    }
    this.hasFailedWrite = false;
    this.showState();
    this.send();
  }

  /** Returns the votes that are yet to be sent, oldest first. */
  unsent() {
    return shelf.values("outbox:").filter((vote) => !vote.refusal);
  }

  /** Sends the votes in order, as far as that is possible. Only one tab does so at a time. */
  async send() {
    this.isSending = true;
    await navigator.locks.request(shelf.prefix, async () => {
      let [vote] = this.unsent();
      while (vote && (await this.sendOne(vote))) {
        this.showState();
        [vote] = this.unsent();
      }
    });
    this.isSending = false;
    this.showState();
  }

  /** Returns whether the server has answered for good. */
  async sendOne(vote) {
    const { paper_ref, stage, wanted, seen, overwrite } = vote;
    try {
      const reply = await callServer("vote", { paper_ref, stage, wanted, seen, overwrite });
      shelf.remove(vote.key);
      this.hasWritten = true;
      showWarnings(reply.warnings);
    } catch (error) {
      if (error.isPassing) {
        this.obstacle = error.message;
        return false;
      }
      shelf.set(vote.key, { ...vote, refusal: { code: error.code, message: error.message } });
    }
    this.obstacle = null;
    return true;
  }

  showState() {
    const votes = shelf.values("outbox:");
    const refused = votes.filter((vote) => vote.refusal);
    const isStuck = Boolean(this.obstacle) && votes.length > refused.length;
    this.showRefusals(refused);
    this.showObstacle(isStuck);
    if (isStuck || refused.length) {
      showSaveState(`${counted(votes.length, "decision")} not saved`, "bad");
    } else if (votes.length || this.writesUnderWay) {
      showSaveState("Saving…", "plain");
    } else if (this.hasFailedWrite) {
      showSaveState("Not saved", "bad");
    } else {
      showSaveState(this.hasWritten ? "Saved" : "", "good");
    }
  }

  showObstacle(isStuck) {
    if (!isStuck) {
      clearNotice("obstacle");
      return;
    }
    const kept = shelf.unkept.size ? "Keep this tab open: it holds" : "This browser keeps";
    const text = `${this.obstacle} ${kept} your decisions, and sends them when it can.`;
    notify("obstacle", "bad", text, button("Download them as a file", () => this.saveUnsent()));
  }

  showRefusals(refused) {
    const keys = refused.map((vote) => vote.key);
    this.shownRefusals.filter((key) => !keys.includes(key)).forEach(clearNotice);
    this.shownRefusals = keys;
    for (const vote of refused) {
      const discard = () => {
        shelf.remove(vote.key);
        this.showState();
      };
      const insist = () => {
        shelf.set(vote.key, { ...vote, refusal: null, overwrite: vote.refusal.code === "changed_meanwhile" });
        this.send();
      };
      showRefusedVote(vote.key, vote, vote.refusal.message, insist, discard);
    }
  }

  /** Saves each paper's last unsent vote as an answer file, for a workbench that comes back on another port. */
  saveUnsent() {
    const last = new Map(this.unsent().map((vote) => [`${vote.stage} ${vote.paper_ref}`, vote]));
    saveAnswerFile([...last.values()].filter((vote) => vote.wanted).map(answeredVote), []);
  }
}

/** Lets the person choose between their vote and what they had not seen. */
function showRefusedVote(name, vote, why, insist, discard) {
  const mine = vote.wanted ? choiceInWords(vote.wanted) : "Undo";
  const text = `Not saved: “${mine}” for “${vote.title}”. ${why}`;
  notify(name, "bad", text, button("Use mine", insist), button("Discard mine", discard));
}
