"""The commands that add one paper or PDF to a running Zotero. Those that write always answer in JSON."""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import show
from zotero_fulltext.cli.live_options import AnswerOption, BridgeOption, ConnectorOption, MoveOption, TokenOption

app = typer.Typer()
ItemKey = Annotated[str, typer.Option("--key", help="The item's key in Zotero.")]
_FROM_COPY = "Zotero could not be asked, so a copy of its database was read."


def _finish(result: Mapping[str, object]) -> NoReturn:
    """Print a result as JSON, and exit with 1 unless it is ok."""
    print_json(result)
    raise typer.Exit(0 if result["ok"] else 1)


@app.command()
def ensure_zotero(
    context: typer.Context,
    zotero_exe: Annotated[Path | None, typer.Option(help="Zotero's program. [default: looked for]")] = None,
    wait_seconds: Annotated[float, typer.Option(min=0, max=3600, help="How long to wait for it to answer.")] = 15,
    no_launch: Annotated[bool, typer.Option("--no-launch", help="Only look.")] = False,
    require_connector: Annotated[bool, typer.Option("--require-connector", help="Fail unless it answers.")] = False,
    connector: ConnectorOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start Zotero, unless it is running."""
    from zotero_fulltext.live import client, launching

    options = Options.of(context, config, as_json)
    state = launching.ensure_zotero(client.Client.at(connector), zotero_exe, wait_seconds, launch=not no_launch)
    is_ok = state.connector_ok if require_connector else state.running
    lines = []
    if state.running:
        sentence = "Zotero was started" if state.launched else "Zotero is running"
        if state.connector_ok:
            sentence += " and answers"
        lines.append(f"{sentence}.")
    show(options, {"ok": is_ok} | asdict(state), *lines, *state.troubleshooting)
    raise typer.Exit(0 if is_ok else 1)


@app.command()
def import_doi(
    context: typer.Context,
    doi: Annotated[str, typer.Option(help="Such as 10.1136/bmj.n71.")],
    with_pdf: Annotated[bool, typer.Option("--with-pdf", help="Also give it a PDF, unless it has one.")] = False,
    pdf_url: Annotated[str | None, typer.Option(help="Where to get the PDF if Zotero finds none.")] = None,
    connector: ConnectorOption = None,
    bridge: BridgeOption = None,
    token: TokenOption = "",
    seconds: AnswerOption = None,
    wait: MoveOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a paper to Zotero by its DOI, unless it is there."""
    from zotero_fulltext.live import download, importing
    from zotero_fulltext.live.zotero import Zotero

    if pdf_url is not None:
        download.https_url(pdf_url)  # A bad address is refused before anything is added.
        if not with_pdf:
            raise UserError("invalid_input", "--pdf-url needs --with-pdf.")
    options = Options.of(context, config, as_json)
    zotero = Zotero.at(options.config, connector, bridge, token, seconds)
    result = importing.add(zotero, importing.wanted_doi(doi))
    if result["duplicate_check"] == zotero.copy.name:
        print(_FROM_COPY, file=sys.stderr)
    if with_pdf:
        _finish(importing.with_pdf(zotero, result, pdf_url, wait))
    _finish(result)


@app.command()
def check_pdf(
    context: typer.Context,
    key: ItemKey,
    connector: ConnectorOption = None,
    bridge: BridgeOption = None,
    token: TokenOption = "",
    seconds: AnswerOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether an item has a PDF. Exits with 1 if that cannot be told."""
    from zotero_fulltext.live import pdfs
    from zotero_fulltext.live.zotero import Zotero

    options = Options.of(context, config, as_json)
    zotero = Zotero.at(options.config, connector, bridge, token, seconds)
    result = pdfs.check_pdf(zotero, pdfs.item_key(key))
    lines = [f"found: {json.dumps(result['found'])}"]
    for pdf in result["attachments"]:
        remark = "" if pdf["file_exists"] else " (its file is missing)"
        lines.append(pdf["attachment_key"] + remark)
    if result["source"] and not result["live"]:
        lines.append(f"{_FROM_COPY} {result['bridge_error']}")
    error = result.get("error")
    if error:
        lines.append(error)
    show(options, result, *lines)
    raise typer.Exit(0 if result["ok"] else 1)


@app.command()
def find_pdf(
    context: typer.Context,
    key: ItemKey,
    connector: ConnectorOption = None,
    bridge: BridgeOption = None,
    token: TokenOption = "",
    seconds: AnswerOption = None,
    wait: MoveOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have Zotero look for an item's PDF and attach it. It needs debug-bridge."""
    from zotero_fulltext.live import pdfs
    from zotero_fulltext.live.zotero import Zotero

    options = Options.of(context, config, as_json)
    zotero = Zotero.at(options.config, connector, bridge, token, seconds)
    attaching = pdfs.PdfAttacher(zotero, pdfs.item_key(key), wait)
    _finish(attaching.found_by_zotero())


@app.command()
def link_pdf(
    context: typer.Context,
    key: ItemKey,
    file: Annotated[Path | None, typer.Option(help="A PDF on this machine.")] = None,
    url: Annotated[str | None, typer.Option(help="The https address of the PDF itself.")] = None,
    allow_additional: Annotated[bool, typer.Option("--allow-additional", help="Even if it has a PDF.")] = False,
    max_mb: Annotated[float, typer.Option(min=0.001, max=4000, help="The largest download.")] = 200,
    connector: ConnectorOption = None,
    bridge: BridgeOption = None,
    token: TokenOption = "",
    seconds: AnswerOption = None,
    wait: MoveOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Attach a PDF to an item, from a file or the web. It needs debug-bridge, or the local API of Zotero 10."""
    from zotero_fulltext.live import pdfs
    from zotero_fulltext.live.zotero import Zotero

    options = Options.of(context, config, as_json)
    zotero = Zotero.at(options.config, connector, bridge, token, seconds)
    attaching = pdfs.PdfAttacher(zotero, pdfs.item_key(key), wait)
    if file is not None and url is None:
        _finish(attaching.from_file(pdfs.local_pdf(file), additional=allow_additional))
    if url is not None and file is None:
        _finish(attaching.from_url(url, max_mb, additional=allow_additional))
    raise UserError("invalid_input", "Give one of --file and --url.")
