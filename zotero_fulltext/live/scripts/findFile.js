async function findFile({ key }) {
  const item = await lookUp(key);
  const files = Zotero.Attachments;
  // Zotero 6 has the names with PDF.
  const [can, add] = files.addAvailableFile ? ["canFindFileForItem", "addAvailableFile"] : ["canFindPDFForItem", "addAvailablePDF"];
  const file = files[can](item) && (await files[add](item));
  return file ? file.key : null;
}
