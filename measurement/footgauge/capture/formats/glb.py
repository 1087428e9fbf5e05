"""Binary glTF, through trimesh, once its counts are known to be within the limits."""

import io
import json
import struct
from typing import Any

import numpy as np

from footgauge.capture.content import Cloud, damaged
from footgauge.capture.limits import MAX_EXPANDED_BYTES, MAX_FACES, MAX_METADATA_BYTES, check_bytes, check_count
from footgauge.errors import FootgaugeError

MAX_PARTS = 1000  # Nodes, or pieces of mesh. A scan has a handful.
_JSON_OFFSET = 20
_LARGEST_ITEM_BYTES = 16
_PACKINGS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_mesh_quantization"}


def read_glb(data: bytes) -> Cloud:
    import trimesh

    try:
        length, json_bytes = struct.unpack_from("<II", data, 8)
        if length != len(data):
            raise damaged("GLB", f"its header promises {length:,} bytes but it has {len(data):,}")
        check_bytes(json_bytes, "The GLB's description", MAX_METADATA_BYTES)
        _check_description(json.loads(data[_JSON_OFFSET : _JSON_OFFSET + json_bytes]))
        points, triangles, count = [np.empty((0, 3))], [], 0
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(io.BytesIO(data), "glb", process=False, skip_materials=True)
            for node in scene.graph.nodes_geometry:
                transform, name = scene.graph[node]
                part: Any = scene.geometry[name]
                if isinstance(part, trimesh.Trimesh):
                    triangles.append(part.faces.reshape(-1, 3) + count)
                points.append(part.vertices @ transform[:3, :3].T + transform[:3, 3])
                count += len(part.vertices)
        return Cloud(np.concatenate(points).T, "glb", np.concatenate(triangles) if triangles else None)
    except FootgaugeError:
        raise
    except Exception as error:  # trimesh trusts the description, and fails wherever it is wrong.
        raise damaged("GLB", "its description does not match its data") from error


def _check_description(gltf: dict[str, Any]) -> None:
    if _PACKINGS.intersection(gltf.get("extensionsUsed", []) + gltf.get("extensionsRequired", [])):
        raise FootgaugeError("unsupported_format", "The GLB's mesh is compressed. Export it without Draco or meshopt.")
    if any("uri" in buffer for buffer in gltf.get("buffers", [])):
        raise FootgaugeError("unsupported_format", "The GLB keeps its mesh in another file. Export it as one file.")
    nodes, meshes, accessors = (gltf.get(key, []) for key in ("nodes", "meshes", "accessors"))
    check_count(len(nodes), "nodes", MAX_PARTS)
    # Views, accessors and nodes may each use the same data many times, so count every use.
    view_bytes = sum(abs(view["byteLength"]) for view in gltf.get("bufferViews", []))
    item_bytes = sum(
        abs(item["count"]) * _LARGEST_ITEM_BYTES * (4 if "MAT" in item["type"] else 1) for item in accessors
    )
    check_bytes(max(view_bytes, item_bytes), "Unpacked, the GLB", MAX_EXPANDED_BYTES)
    for used in (meshes, [meshes[node["mesh"]] for node in nodes if "mesh" in node]):
        check_count(sum(len(mesh["primitives"]) for mesh in used), "pieces", MAX_PARTS)
        pieces = [piece for mesh in used for piece in mesh["primitives"]]
        check_count(sum(abs(accessors[piece["attributes"]["POSITION"]]["count"]) for piece in pieces))
        corners = sum(abs(accessors[piece["indices"]]["count"]) for piece in pieces if "indices" in piece)
        check_count(corners // 3, "triangles", MAX_FACES)
