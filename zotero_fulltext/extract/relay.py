"""A device that stands between a page and another of MuPDF's devices, to watch or change a few of its calls."""

from functools import cache

from pymupdf import mupdf

_CALLS = (
    "fill_path",
    "stroke_path",
    "clip_path",
    "clip_stroke_path",
    "fill_text",
    "stroke_text",
    "clip_text",
    "clip_stroke_text",
    "ignore_text",
    "fill_shade",
    "fill_image",
    "fill_image_mask",
    "clip_image_mask",
    "pop_clip",
    "begin_mask",
    "end_mask",
    "begin_group",
    "end_group",
    "begin_tile",
    "end_tile",
    "set_default_colorspaces",
    "begin_metatext",
    "end_metatext",
)
_ROOM_FOR_A_DEVICE_BYTES = 1024


class Relay(mupdf.FzDevice2):  # type: ignore[misc]  # The binding has no types.
    """Passes each call on to `target` at the speed of C, unless a subclass has a method of that name."""

    def __init__(self, target: mupdf.FzDevice) -> None:
        super().__init__()
        self.target = target
        device = self.m_internal
        device.passthrough = target.m_internal
        own_calls = vars(type(self))
        for call, function in _passing_functions().items():
            if call in own_calls:
                getattr(self, f"use_virtual_{call}")()
            else:
                setattr(device, call, function)

    def close(self) -> None:
        """Close this device and its target."""
        mupdf.fz_close_device(self)
        mupdf.fz_close_device(self.target)


@cache
def _passing_functions() -> dict[str, object]:
    """Return the functions of MuPDF's own passthrough device. Each calls the `passthrough` of the device it is on."""
    nowhere = mupdf.fz_new_list_device(mupdf.FzDisplayList(mupdf.FzRect()))
    lender = mupdf.fz_new_passthrough_device_of_size(nowhere, _ROOM_FOR_A_DEVICE_BYTES)
    functions = {call: getattr(lender.m_internal, call) for call in _CALLS}
    mupdf.fz_close_device(lender)
    return functions
