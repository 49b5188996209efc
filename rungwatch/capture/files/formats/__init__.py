"""One module a format, each listed in `capture.options.FORMATS`.

A module has `recognises(probe) -> bool` and `read(probe, options) -> Iterator[Rows]`.
"""
