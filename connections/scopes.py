"""The Figma scopes that the product uses, each with what it is for."""

REQUIRED = {
    "current_user:read": "Telling whose account this is",
    "file_content:read": "Reading and rendering designs",
    "file_metadata:read": "Checking access to a file, and whether it changed",
    "file_comments:read": "Reading comments",
}
OPTIONAL = {
    "file_comments:write": "Letting agents post comments",
    "folders:read": "Choosing whole projects",
    "file_versions:read": "Version history",
    "library_content:read": "Published styles and components",
    "file_variables:read": "Variables as design tokens, on Enterprise plans",
}
SIGN_IN = [*REQUIRED, "file_comments:write"]
