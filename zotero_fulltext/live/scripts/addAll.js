// For Zotero's Tools > Developer > Run JavaScript, as an async function. Running it again adds nothing.
async function addAll({ rows }) {
  const results = [];
  for (const { row, doi, title, item, despite, path } of rows) {
    const hasDoi = (text) => text.toLowerCase().split(/\s+/).some((word) => word.replace(/^.*?(?=10\.\d{4})|[.,;]+$/g, "") === doi);
    const isIt = (known) =>
      doi ? [known.DOI, ...known.extra.split("\n").filter((line) => /^\s*doi\s*:/i.test(line))].some(hasDoi)
          : known.title === title && !despite.includes(known.key);
    try {
      const held = (await search({ doi, title })).filter(isIt);
      const made = held.length ? [] : await create({ doi, item });
      results.push({ row, outcome: held.length ? "already_in_library" : "imported", keys: [...held, ...made].map((each) => each.key) });
      if (path && made.length === 1) await attach({ key: made[0].key, path, link: false });
    } catch (error) {
      results.push({ row, outcome: "error", error: String(error) });
    }
  }
  return results;
}
