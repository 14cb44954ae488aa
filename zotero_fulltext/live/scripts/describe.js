function describe(item) {
  const [title, DOI, extra] = ["title", "DOI", "extra"].map((field) => item.getField(field, false, true) || "");
  return { key: item.key, itemType: Zotero.ItemTypes.getName(item.itemTypeID), title, DOI, extra };
}
