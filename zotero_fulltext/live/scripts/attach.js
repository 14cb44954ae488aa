async function attach({ key, path, link }) {
  const item = await lookUp(key);
  const options = { file: path, parentItemID: item.id, title: "PDF" };
  const isLinked = link && item.libraryID === Zotero.Libraries.userLibraryID;
  return (await Zotero.Attachments[isLinked ? "linkFromFile" : "importFromFile"](options)).key;
}
