"""Stand-in design vendors on loopback, shared by the tests, the benchmarks and the demo. No Django."""

from connections.sandbox.figma.standin import FigmaSandbox

__all__ = ["FigmaSandbox"]
