"""Go on with a reply as a client does, and put its parts together."""

import json


def content(result):
    """Return the JSON of a reply, which must be the same as text and as structured content."""
    text = result.content[-1].text
    if result.is_error and not text.startswith("{"):
        return {"error": text}
    shown = json.loads(text)
    assert result.structured_content in (None, shown)
    return shown


def parts(server, limit, tool, /, **arguments):
    """Return every part of a reply. Each must fit, in either form, and say whether more follows."""
    (next_tool,) = [name for name in server.tool_names if name.endswith("_reply_next")]
    result = server.raw(tool, **arguments)
    found = []
    while True:
        part = content(result)
        assert len(result.content[-1].text) <= limit, tool
        assert len(json.dumps(part)) <= limit, tool
        found.append(part)
        if not part.get("next_cursor"):
            return found
        assert part["truncated"] is True
        assert next_tool in part["reply_part"]["note"]
        result = server.raw(next_tool, cursor=part["next_cursor"])


def join(earlier, later, path):
    """Return a value with what the next part has of it. `path` leads to the place where it was cut."""
    if isinstance(earlier, str):
        return earlier + later
    if not path:
        return earlier | later if isinstance(earlier, dict) else earlier + later
    step, *further = path
    if isinstance(earlier, list):
        return [*earlier[:-1], join(earlier[-1], later[0], further), *later[1:]]
    return earlier | later | {step: join(earlier[step], later[step], further)}


def joined(found):
    """Return the reply that these parts make, without `truncated` unless it is true."""
    whole = {}
    for part in found:
        whole = join(whole, part, part.get("reply_part", {}).get("continues"))
    return plain(whole)


def plain(reply):
    """Return a reply without what only says that nothing follows."""
    ignored = {"reply_part", "next_cursor"} if reply.get("truncated") else {"reply_part", "next_cursor", "truncated"}
    return {name: value for name, value in reply.items() if name not in ignored}
