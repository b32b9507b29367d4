"""Foundry's levels and regions, for tests. Places are in cells of 100 px, and elevations in feet."""


def level(name, bottom, top=None):
    """`name` is its id."""
    return {
        "_id": name,
        "name": name.title(),
        "elevation": {"bottom": bottom, "top": bottom + 10 if top is None else top},
    }


def rectangle(column, row, width=1, height=1, **more):
    return {
        "type": "rectangle",
        "x": 100 * column,
        "y": 100 * row,
        "width": 100 * width,
        "height": 100 * height,
        **more,
    }


def region(name, shapes, kind, system, **more):
    return {"_id": name, "shapes": list(shapes), "behaviors": [{"type": kind, "system": system}], **more}


def changing(name, levels, *shapes, **more):
    return region(name, shapes, "changeLevel", {}, levels=levels, **more)


def surface(bottom, top, *shapes, **system):
    return region(None, shapes, "defineSurface", system, elevation={"bottom": bottom, "top": top})


def teleport(name, targets, *shapes, **more):
    """A target may be just a region's id."""
    destinations = [target if "." in target else f"..{target}" for target in targets]
    return region(name, shapes or [rectangle(0, 0)], "teleportToken", {"destinations": destinations}, **more)
