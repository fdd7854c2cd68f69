"""From specifications to files, by vl-convert."""

from xlgmm.api.report.vega import Spec
from xlgmm.errors import XlgmmError

try:
    import vl_convert
except ImportError as error:
    raise XlgmmError(
        "A plot or a report needs vl-convert; install it with `pip install vl-convert-python`."
    ) from error

_SHARP, _MOST_SHARP_PANELS = 2, 9


def svg(spec: Spec) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def picture(spec: Spec, suffix: str) -> bytes:
    if suffix == ".svg":
        return f"{svg(spec)}\n".encode()
    if suffix == ".pdf":
        return vl_convert.svg_to_pdf(svg(spec)).rstrip() + b"\n"
    is_small = len(spec.get("concat", ())) <= _MOST_SHARP_PANELS
    return vl_convert.svg_to_png(svg(spec), scale=_SHARP if is_small else 1)
