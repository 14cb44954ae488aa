// Runs a script as debug-bridge does, against a Zotero object with just what the scripts may use.
// It reads {state, script} and writes {state, result} or {state, error}. Items are in the form of Zotero's API.
const fs = require("fs");
const path = require("path");
const { state, script } = JSON.parse(fs.readFileSync(0, "utf8"));
const MODES = ["imported_file", "imported_url", "linked_file", "linked_url"];
const FIELDS = ["title", "date", "publicationTitle", "url", "DOI", "extra"];

function save(data) {
  data.key = `NEW${String(state.items.length).padStart(5, "2")}`;
  state.items.push(data);
  return new Item(data);
}

class Item {
  constructor(data) {
    this.data = typeof data === "string" ? { itemType: data } : data;
  }
  get key() { return this.data.key; }
  get id() { return state.items.indexOf(this.data) + 1; }
  get libraryID() { return this.data.libraryID ?? 1; }
  set libraryID(value) { this.data.libraryID = value; }
  get itemTypeID() { return { name: this.data.itemType }; }
  get deleted() { return Boolean(this.data.deleted); }
  get attachmentContentType() { return this.data.contentType; }
  get attachmentLinkMode() { return MODES.indexOf(this.data.linkMode); }
  async loadAllData() {}
  isAttachment() { return this.data.itemType === "attachment"; }
  isRegularItem() { return !["attachment", "note"].includes(this.data.itemType); }
  getField(name) { return this.data[name] ?? ""; }
  setField(name, value) {
    if (!FIELDS.includes(name)) throw new Error(`'${name}' is not a valid field`);
    this.data[name] = value;
  }
  getCreatorsJSON() { return this.data.creators ?? []; }
  setCreators(creators) { this.data.creators = creators; }
  async saveTx() { save(this.data); }
  getAttachments() {
    if (!this.isRegularItem()) throw new Error("getAttachments() cannot be called on attachment items");
    return all().filter((item) => item.data.parentItem === this.key && !item.deleted).map((item) => item.id);
  }
  async getFilePathAsync() {
    const file = this.data.path ?? path.join(state.storage, this.key, this.data.filename ?? "none");
    return fs.existsSync(file) && file;
  }
}
const all = () => state.items.map((data) => new Item(data));

function attachment(parentItemID, fields) {
  return save({ itemType: "attachment", parentItem: state.items[parentItemID - 1].key, contentType: "application/pdf", ...fields });
}

async function importFromFile({ file, parentItemID }) {
  const item = attachment(parentItemID, { linkMode: "imported_file", filename: path.basename(file) });
  fs.mkdirSync(path.join(state.storage, item.key), { recursive: true });
  fs.copyFileSync(file, path.join(state.storage, item.key, path.basename(file)));
  return item;
}

const Zotero = {
  Item,
  ZotMoov: state.prefs["extensions.zotmoov.dst_dir"] && {},
  Prefs: { get: (name) => state.prefs[name] },
  ItemTypes: { getName: (id) => id.name },
  Libraries: { userLibraryID: 1, getAll: () => [{ libraryID: 1, libraryType: "user" }, { libraryID: 2, libraryType: "group" }] },
  Items: {
    getAsync: async (ids) => ids.map((id) => new Item(state.items[id - 1])),
    getByLibraryAndKeyAsync: async (library, key) => all().find((item) => item.libraryID === library && item.key === key) ?? false,
  },
  Search: class {
    addCondition(field, _, text) { Object.assign(this, { field, text }); }
    async search() {
      const holds = (item) => item.getField(this.field).toLowerCase().includes(this.text.toLowerCase());
      return all().filter((item) => item.libraryID === this.libraryID && !item.deleted && holds(item)).map((item) => item.id);
    }
  },
  Translate: {
    Search: class {
      setIdentifier({ DOI }) { this.doi = DOI; }
      async getTranslators() { return ["DOI Content Negotiation"]; }
      setTranslator(translators) { this.translators = translators; }
      async translate({ libraryID }) {
        const titles = this.translators.length && state.registered[this.doi];
        if (!titles) throw new Error("No items returned from any translator");
        return titles.map((title) => save({ itemType: "journalArticle", title, DOI: this.doi, libraryID }));
      }
    },
  },
  Attachments: {
    importFromFile,
    linkFromFile: async ({ file, parentItemID }) => attachment(parentItemID, { linkMode: "linked_file", path: file }),
    canFindFileForItem: (item) => Boolean(item.getField("DOI")),
    addAvailableFile: async (item) => Boolean(state.findable) && importFromFile({ file: state.findable, parentItemID: item.id }),
  },
};

const AsyncFunction = (async () => {}).constructor;
Promise.resolve()
  .then(() => new AsyncFunction("Zotero", script)(Zotero))
  .then((result) => ({ result }), (error) => ({ error: String(error) }))
  .then((outcome) => process.stdout.write(JSON.stringify({ state, ...outcome })));
