async function create({ doi, item: record }) {
  const libraryID = Zotero.Libraries.userLibraryID;
  if (doi) {
    const translate = new Zotero.Translate.Search();
    translate.setIdentifier({ DOI: doi });
    translate.setTranslator(await translate.getTranslators());
    return (await translate.translate({ libraryID, collections: [], saveAttachments: false })).map(describe);
  }
  const { itemType, creators, ...fields } = record;
  const item = new Zotero.Item(itemType);
  item.libraryID = libraryID;
  for (const [field, value] of Object.entries(fields)) item.setField(field, value);
  item.setCreators(creators);
  await item.saveTx();
  return [describe(item)];
}
