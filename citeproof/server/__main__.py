from citeproof.server import main

main()
