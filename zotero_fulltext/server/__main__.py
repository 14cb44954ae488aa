from zotero_fulltext.server import main

main()
