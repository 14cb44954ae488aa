// Everything in My Library, outside the trash, that may be this paper.
async function search({ doi, texts }) {
  const ids = new Set();
  for (const [field, text] of (doi ? ["DOI", "extra"] : ["title"]).flatMap((field) => texts.map((text) => [field, text]))) {
    const query = new Zotero.Search();
    query.libraryID = Zotero.Libraries.userLibraryID;
    query.addCondition(field, "contains", text);
    for (const id of await query.search()) ids.add(id);
  }
  return (await Zotero.Items.getAsync([...ids])).filter((item) => item.isRegularItem() && !item.deleted).map(describe);
}
