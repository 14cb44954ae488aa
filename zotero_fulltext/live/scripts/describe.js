function describe(item) {
  const [title, DOI, extra, date] = ["title", "DOI", "extra", "date"].map((field) => item.getField(field, false, true) || "");
  const itemType = Zotero.ItemTypes.getName(item.itemTypeID);
  return { key: item.key, itemType, title, DOI, extra, date, creators: item.getCreatorsJSON() };
}
