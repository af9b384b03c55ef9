"""Prepares images for a model, by shrinking them to the size at which it sees them."""

import base64
import io
import warnings
from functools import lru_cache

from onetask.models import Block
from onetask.project import limits
from onetask.project.files import image_type

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def image_block(raw: bytes) -> Block:
    raw = _shrink(raw)
    source = {"type": "base64", "media_type": image_type(raw), "data": base64.b64encode(raw).decode()}
    return {"type": "image", "source": source}


def split_screenshot(raw: bytes) -> list[bytes]:
    """Cuts a tall PNG, from the top down, into parts that need no shrinking."""
    from PIL import Image

    parts = []
    with Image.open(io.BytesIO(raw)) as image:
        for top in range(0, image.height, limits.IMAGE_PIXELS):
            part = image.crop((0, top, image.width, min(top + limits.IMAGE_PIXELS, image.height)))
            part.save(saved := io.BytesIO(), "PNG")
            parts.append(saved.getvalue())
    return parts


@lru_cache(maxsize=16)  # the units of one step are often shown the same image
def _shrink(raw: bytes) -> bytes:
    """Returns an image that is within the limits. One that cannot be decoded is left for the server to judge."""
    from PIL import Image, ImageOps  # on first use: most conversations have no image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(raw), formats=_FORMATS) as opened:
            if max(opened.size) <= limits.IMAGE_PIXELS and len(raw) <= limits.IMAGE_BYTES:
                return raw
            is_photo = opened.format == "JPEG"
            image = ImageOps.exif_transpose(opened).convert("RGB" if is_photo else "RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return raw
    image.thumbnail((limits.IMAGE_PIXELS, limits.IMAGE_PIXELS))
    saved = io.BytesIO()
    if not is_photo:  # small print in a screenshot survives only without loss
        image.save(saved, "PNG")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    for quality in (85, 65, 40, 15):
        if 0 < saved.tell() <= limits.IMAGE_BYTES:
            break
        image.save(saved := io.BytesIO(), "JPEG", quality=quality)
    return saved.getvalue()
