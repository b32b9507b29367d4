"""Every key of our formats, by its path and type. Run as a module, it adds the new ones to the list of promises."""

from converter.files.schema import schema_named
from tests.support import ROOT

PROMISED = ROOT / "tests/project/promised_keys.txt"
FORMATS = ("board", "inch-map", "notes", "rules", "project")
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}


def typed_paths(schema, path, root, followed=("#",)):
    """Pairs such as ('board.tokens[].name', 'string'). `*` is any key, and `any` a key that states no type."""
    if not isinstance(schema, dict):
        yield from [(path, "any")] if schema else ()
        return
    stated = schema.get("type", [])
    values = [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else ())]
    kinds = [stated] if isinstance(stated, str) else stated or [JSON_TYPES[type(value)] for value in values]
    yield from ((path, kind) for kind in kinds or ["any"])
    if (reference := schema.get("$ref")) and reference not in followed:
        target = root
        for key in reference.split("/")[1:]:
            target = target[key]
        yield from typed_paths(target, path, root, (*followed, reference))
    inner = [(one, path) for key in ("allOf", "anyOf", "oneOf") for one in schema.get(key, ())]
    inner += [(schema[key], path) for key in ("then", "else") if key in schema]
    inner += [(one, f"{path}.{key}") for key, one in schema.get("properties", {}).items()]
    inner += [(one, f"{path}[{index}]") for index, one in enumerate(schema.get("prefixItems", ()))]
    inner += [(one, f"{path}.*") for one in schema.get("patternProperties", {}).values()]
    inner += [(schema.get("additionalProperties"), f"{path}.*"), (schema.get("items"), f"{path}[]")]
    for one, its_path in inner:
        yield from typed_paths(one, its_path, root, followed)


def keys_of(schema, name):
    pairs = set(typed_paths(schema, name, schema))
    typed = {path for path, kind in pairs if kind != "any"}
    return {(path, kind) for path, kind in pairs if kind != "any" or path not in typed}


def present_keys():
    return set().union(*(keys_of(schema_named(name), name) for name in FORMATS))


def promised_keys():
    lines = map(str.split, PROMISED.read_text("utf-8").splitlines())
    return {(path, kind) for path, *kinds in lines for kind in kinds}


def promise(keys):
    kinds = {}
    for path, kind in sorted(keys):
        kinds.setdefault(path, []).append(kind)
    PROMISED.write_bytes("".join(f"{path} {' '.join(kinds[path])}\n" for path in kinds).encode())


if __name__ == "__main__":
    promise(promised_keys() | present_keys())
