// My Library comes first, because a key is unique only within a library.
async function lookUp(key) {
  let item = await Zotero.Items.getByLibraryAndKeyAsync(Zotero.Libraries.userLibraryID, key);
  for (const library of item ? [] : Zotero.Libraries.getAll()) {
    item ||= library.libraryType === "group" && (await Zotero.Items.getByLibraryAndKeyAsync(library.libraryID, key));
  }
  if (!item || item.deleted) return null;
  await item.loadAllData();
  return item;
}
