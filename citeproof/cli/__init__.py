"""The `citeproof` command."""

from pathlib import Path
from typing import Annotated

import typer

from citeproof.cli import auditing, backups, checking, exporting, importing, people, records
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, program_with_commands, run

app = program_with_commands("citeproof", "Check a manuscript against its papers, and keep a review's audit record.")
app.command()(checking.check)
app.command("list")(records.list_command)
app.command()(records.status)
app.command("import")(importing.import_command)
app.command("open")(people.open_command)
app.command()(people.share)
app.command()(exporting.export)
app.command()(auditing.report)
app.command()(auditing.verify)
app.command()(backups.backup)
app.command()(backups.restore)


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Option(help="A new folder to work in. [default: a temporary one]")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go from three fictional trials to a checked manuscript. Needs no Zotero, config or network.

    Your own library is never read; --config only goes into the closing advice.
    """
    from citeproof.cli.demo import run_demo  # The SDK takes a second to load; --help need not wait.
    from citeproof.cli.demo_story import tell

    options = Options.of(context, config, as_json)
    steps = run_demo(folder)
    if options.as_json:
        print_json({"ok": True, **vars(steps)})
    else:
        print(tell(steps, options.config))


def main() -> None:
    """Run the program."""
    run(app)
