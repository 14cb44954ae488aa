// What the browser keeps over a reload. Each value has a key of its own, so two tabs never overwrite a shared list.

class Shelf {
  /** The values that the browser refused to keep, because it is full or allows no storage. */
  unkept = new Map();

  /** `storageName` is `localStorage`, which all tabs share, or `sessionStorage`, which is this tab's. */
  constructor(storageName, ...names) {
    this.prefix = JSON.stringify(["citeproof", 1, ...names]);
    try {
      this.storage = window[storageName];
    } catch {
      this.storage = null;
    }
  }

  get(key) {
    return this.unkept.get(key) ?? JSON.parse(this.storage?.getItem(this.prefix + key) ?? "null");
  }

  set(key, value) {
    try {
      this.storage.setItem(this.prefix + key, JSON.stringify(value));
      this.unkept.delete(key);
    } catch {
      this.unkept.set(key, value);
    }
  }

  remove(key) {
    this.unkept.delete(key);
    this.storage?.removeItem(this.prefix + key);
  }

  /** Returns the values whose keys begin with `group`, in the order of their keys. */
  values(group) {
    const stored = Object.keys(this.storage ?? {}).filter((key) => key.startsWith(this.prefix));
    const keys = new Set([...stored.map((key) => key.slice(this.prefix.length)), ...this.unkept.keys()]);
    const values = [...keys].filter((key) => key.startsWith(group)).sort().map((key) => this.get(key));
    return values.filter((value) => value !== null);
  }
}

// A packet's progress belongs to that packet. The served page carries its own over to any later state of the review.
const shelfNames = [given.header?.review_id, given.reviewer, given.packet && [given.header.head_hash, given.packet.stage]];
const shelf = new Shelf("localStorage", ...shelfNames);
const tabShelf = new Shelf("sessionStorage", ...shelfNames);
