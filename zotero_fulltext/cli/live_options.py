"""The options of the commands that talk to a running Zotero."""

from typing import Annotated

import typer

ConnectorOption = Annotated[
    str | None,
    typer.Option("--connector-endpoint", metavar="URL", help="Zotero's own server. [default: http://127.0.0.1:23119]"),
]
BridgeOption = Annotated[
    str | None, typer.Option("--debug-bridge-endpoint", metavar="URL", help="[default: on Zotero's own server]")
]
TokenOption = Annotated[
    str,
    typer.Option(
        "--debug-bridge-token", envvar="ZOTERO_DEBUG_BRIDGE_TOKEN", show_default=False, help="Safer in the variable."
    ),
]
AnswerOption = Annotated[
    float | None,
    typer.Option("--timeout-seconds", min=0.1, max=3600, help="How long Zotero may take to answer. [default: 60]"),
]
MoveOption = Annotated[
    float | None,
    typer.Option(
        "--wait-seconds", min=0, max=3600, help="How long to watch for ZotMoov. [default: 8, or 30 if it is on]"
    ),
]
