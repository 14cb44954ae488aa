// For Zotero's Tools > Developer > Run JavaScript, as an async function. Running it again adds nothing.
async function addAll({ rows }) {
  const words = (text = "") => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const year = ({ date = "" }) => date.match(/\d{4}/) ?? [];
  const names = ({ creators }) => creators.flatMap((each) => words(each.lastName || each.name));
  const agree = (ours, theirs) => !ours.length || !theirs.length || ours.some((each) => theirs.includes(each));
  const results = [];
  for (const { row, doi, texts, item, despite, path } of rows) {
    const isDoi = (word) => texts.some((text) => text.toLowerCase() === word.replace(/^.*?(?=10\.\d{4})|[.,;]+$/g, ""));
    const hasDoi = (text) => text.toLowerCase().split(/\s+/).some(isDoi);
    const isIt = (known) =>
      doi ? [known.DOI, ...known.extra.split("\n").filter((line) => /^\s*doi\s*:/i.test(line))].some(hasDoi)
          : words(known.title).join("") === words(item.title).join("") && !despite.includes(known.key) &&
            agree(year(known), year(item)) && agree(names(known), names(item));
    try {
      const held = (await search({ doi, texts })).filter(isIt);
      const items = held.length ? held : await create({ doi, item });
      const [keys, titles] = ["key", "title"].map((name) => items.map((each) => each[name]));
      results.push({ row, outcome: held.length ? "already_in_library" : "imported", keys, titles });
      if (!path || keys.length !== 1) continue;
      const ours = words(item?.title);
      if (2 * ours.filter((word) => words(titles[0]).includes(word)).length < Math.min(ours.length, words(titles[0]).length)) {
        throw new Error("This DOI is another paper's, so the PDF was not attached.");
      }
      const { files } = await parent({ key: keys[0] });
      if (!files.some((file) => file.contentType === "application/pdf")) await attach({ key: keys[0], path, link: false });
    } catch (error) {
      results.push({ row, outcome: "error", error: String(error) });
    }
  }
  return results;
}
