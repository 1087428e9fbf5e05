"""Files made from a measured foot. The service's front process imports this, so the renderers load on use."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from footgauge.mesh import FootMesh
    from footgauge.report import Measurements

OutputKind = Literal["drawing", "glb", "stl", "ply", "cloud"]

MEDIA_TYPES: dict[OutputKind, str] = {
    "drawing": "image/svg+xml",
    "glb": "model/gltf-binary",
    "stl": "model/stl",
    "ply": "application/x-ply",
    "cloud": "application/x-ply",
}
SUFFIXES: dict[OutputKind, str] = {
    "drawing": ".svg",
    "glb": ".glb",
    "stl": ".stl",
    "ply": ".ply",
    "cloud": ".cloud.ply",
}


def render(kind: OutputKind, mesh: "FootMesh", measurements: "Measurements") -> bytes:
    """Return the file's content: SVG for the drawing, PLY for the completed cloud."""
    if kind == "drawing":
        from footgauge.outputs.drawing import draw

        return draw(mesh, measurements).encode()
    from footgauge.outputs.meshes import export

    return export(kind, mesh)
