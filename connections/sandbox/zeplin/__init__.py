"""A stand-in Zeplin, written from its OpenAPI description."""

from connections.sandbox.zeplin.standin import ZeplinSandbox

__all__ = ["ZeplinSandbox"]
