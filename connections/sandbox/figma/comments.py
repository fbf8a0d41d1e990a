"""Reading and posting comments."""

import msgspec

from connections.sandbox.figma.errors import message
from connections.sandbox.figma.files import File
from connections.sandbox.figma.state import Call
from connections.sandbox.messages import Json, Response, json_response


class NewComment(msgspec.Struct):
    message: str
    comment_id: str = ""
    client_meta: Json | None = None


def get_comments(call: Call) -> Response:
    return json_response({"comments": call.file().comments[::-1]})


def post_comment(call: Call) -> Response:
    file = call.file()
    try:
        new = msgspec.json.decode(call.request.body, type=NewComment)
    except msgspec.DecodeError as exc:
        raise message(400, f"Invalid parameter: {exc}") from exc
    if not new.message.strip():
        raise message(400, "Message must not be empty")
    if new.comment_id:
        _check_parent(file, new.comment_id)
    elif new.client_meta:
        _check_pin(file, new.client_meta)
    comment = file.add_comment(new.message, user=call.user, reply_to=new.comment_id, client_meta=new.client_meta)
    return json_response(comment)


def _check_parent(file: File, comment_id: str) -> None:
    parent = next((comment for comment in file.comments if comment["id"] == comment_id), None)
    if parent is None:
        raise message(404, "Parent comment not found")
    if parent.get("parent_id"):
        raise message(400, "Cannot reply to a reply")


def _check_pin(file: File, pin: Json) -> None:
    if "node_id" in pin:
        node_id = str(pin["node_id"])
        # Figma often refuses a pin on a layer inside an instance.
        valid = "node_offset" in pin and ";" not in node_id and node_id in file.served.document.layers
    else:
        valid = "x" in pin and "y" in pin
    if not valid:
        raise message(400, "Invalid parameter: client_meta")
