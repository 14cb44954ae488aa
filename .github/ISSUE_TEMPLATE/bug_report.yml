name: Bug report
description: A tool or command gave a wrong result, or failed without a clear reason.
labels: [bug]
body:
  - type: markdown
    attributes:
      value: >-
        Reports are public. Leave out paper text, titles, queries and paths, and never attach a PDF or a review file.
        `zotero-fulltext check-setup` helps, but prints paths.
  - type: input
    id: version
    attributes:
      label: Version
      description: From `citeproof --version`, or the extension's page.
    validations:
      required: true
  - type: input
    id: system
    attributes:
      label: Operating system
    validations:
      required: true
  - type: input
    id: client
    attributes:
      label: Client
      description: Such as Claude Desktop, or none for a command.
  - type: input
    id: tool
    attributes:
      label: Tool or command, and its error code
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What you expected
    validations:
      required: true
  - type: textarea
    id: steps
    attributes:
      label: Steps that show it
      description: If you can, show it with the library that `citeproof demo` makes.
    validations:
      required: true
