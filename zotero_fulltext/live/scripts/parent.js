async function parent({ key }) {
  const item = await lookUp(key);
  if (!item) return null;
  const own = item.isRegularItem() ? await Zotero.Items.getAsync(item.getAttachments()) : [item];
  const files = [];
  for (const file of own.filter((each) => each.isAttachment() && !each.deleted)) {
    const { attachmentContentType: contentType, attachmentLinkMode: linkMode } = file;
    files.push({ key: file.key, contentType, linkMode, path: (await file.getFilePathAsync()) || null });
  }
  const setting = (name) => Zotero.Prefs.get(`extensions.zotmoov.${name}`, true);
  const isOwn = item.libraryID === Zotero.Libraries.userLibraryID;
  const moves = Zotero.ZotMoov && isOwn && setting("dst_dir") && setting("enable_automove") !== false;
  const movesFiles = Boolean(moves) && setting("file_behavior") !== "copy";
  return { key, itemType: Zotero.ItemTypes.getName(item.itemTypeID), files, movesFiles };
}
