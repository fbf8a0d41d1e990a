"""The endpoints about users, files and folders that give no canvas."""

from connections.sandbox.figma.errors import err, message
from connections.sandbox.figma.files import File, Revision
from connections.sandbox.figma.people import OWNER
from connections.sandbox.figma.state import Call
from connections.sandbox.messages import Json, Response, json_response

VERSIONS_PER_PAGE = 30
MAX_VERSIONS_PER_PAGE = 50


def get_me(call: Call) -> Response:
    return json_response({**call.user.as_json(), "email": call.user.email})


def get_meta(call: Call) -> Response:
    file = call.file()
    latest = file.history[-1]
    meta = {
        "name": file.name,
        "last_touched_at": latest.modified,
        "creator": OWNER.as_json(),
        "last_touched_by": OWNER.as_json(),
        "thumbnail_url": call.thumbnail(file),
        "editorType": file.editor_type,
        "version": latest.version,
        "role": call.role,
        "link_access": "inherit",
        "url": file.link(),
    }
    return json_response({"file": meta | ({"folder_name": file.folder.name} if file.folder else {})})


def get_versions(call: Call) -> Response:
    file, size = call.file(), call.integer("page_size") or VERSIONS_PER_PAGE
    if size > MAX_VERSIONS_PER_PAGE:
        raise err(400, "Invalid parameter: page_size")
    newest_first = list({revision.version: revision for revision in file.history}.values())[::-1]
    after, before = call.integer("after"), call.integer("before")
    if before is not None:
        page = [revision for revision in newest_first if int(revision.version) > before][-size:]
    else:
        page = [revision for revision in newest_first if after is None or int(revision.version) < after][:size]
    address = f"{call.origin}{call.request.path}?page_size={size}"
    pagination = {"prev_page": f"{address}&before={page[0].version}"} if page else {}
    if page and page[-1] is not newest_first[-1]:
        pagination["next_page"] = f"{address}&after={page[-1].version}"
    return json_response({"versions": [_version(revision) for revision in page], "pagination": pagination})


def _version(revision: Revision) -> Json:
    named = {"label": revision.label, "description": None}
    return {"id": revision.version, "created_at": revision.modified, **named, "user": OWNER.as_json()}


def get_folder_files(call: Call) -> Response:
    folder = call.folder()
    files = [
        call.listed(file) | ({"branches": call.branches(file)} if call.flag("branch_data") else {})
        for file in list(call.state.files.values())
        if file.folder is folder and call.user in file.users
    ]
    return json_response({"name": folder.name, "files": files})


def get_subfolders(call: Call) -> Response:
    parent = call.folder()
    folders = [
        {"id": folder.id, "name": folder.name, "parent_folder_id": parent.id}
        for folder in list(call.state.folders.values())
        if folder.parent is parent and call.user in folder.users
    ]
    return json_response({"name": parent.name, "folders": folders})


def get_variables(call: Call) -> Response:
    variables = call.file().variables
    if variables is None:
        raise message(403, "Limited by Figma plan")
    return meta_response(variables)


def get_styles(call: Call) -> Response:
    file = call.file()
    if file.main:
        raise message(400, "Branches cannot publish styles")
    styles = file.served.document.styles.items()
    return meta_response({"styles": [_style(call, file, *entry) for entry in styles if not entry[1].get("remote")]})


def _style(call: Call, file: File, node_id: str, style: Json) -> Json:
    return {
        "key": style.get("key", ""),
        "file_key": file.key,
        "node_id": node_id,
        "style_type": style.get("styleType"),
        "thumbnail_url": call.thumbnail(file),
        "name": style.get("name", ""),
        "description": style.get("description", ""),
        "created_at": file.history[0].modified,
        "updated_at": file.history[0].modified,
        "user": OWNER.as_json(),
        "sort_position": node_id,
    }


def meta_response(meta: Json) -> Response:
    return json_response({"error": False, "status": 200, "meta": meta})
