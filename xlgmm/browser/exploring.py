"""The first job: a file's columns, and the answer for those that were chosen."""

from xlgmm.advice import advise, choice
from xlgmm.api.report.choice import figures_of
from xlgmm.api.report.page import fit_verdict
from xlgmm.api.results import Result
from xlgmm.browser import columns
from xlgmm.browser.figures import on_screen
from xlgmm.browser.fits import fitted
from xlgmm.browser.handles import handles_of
from xlgmm.browser.messages import Json, message, table
from xlgmm.tables import quoted


def explore(file: str, options: Json, part: int = 0, with_intervals: bool = False) -> Json:
    """`part` is the group or column to show in full, of those that were fitted apart.

    A file's only column needs no choosing.
    """
    overview = columns.overview(file, options)
    if not options.get("column") and len(overview["columns"]) == 1:
        options = options | {"column": [overview["columns"][0]["name"]]}
    shown = {
        "overview": overview | {"notes": list(map(message, overview["notes"]))},
        "options": options,
        "with_intervals": with_intervals,
    }
    if not options.get("column"):
        return shown | {"fit": None}
    fit = _fit(fitted(file, options, with_intervals), part, bool(options.get("each")))
    fit["warnings"][:0] = map(message, _unused_counts(overview, options))
    return shown | {"fit": fit}


def _fit(result: Result, part: int, is_each: bool) -> Json:
    whole, subjects = result.to_dict(), result.subjects()
    part = min(part, len(subjects) - 1)
    subject, fit = subjects[part], list(result.fits.values())[part]
    figures = figures_of(subject)
    # An option would apply to every column, and a warning is about one.
    with_choices = not is_each
    others = [one.label for one in subjects if one is not subject]
    warnings, aside = _parted(whole["warnings"], others)
    return {
        "comparison": table(result.tables()[0]) if subject.label else None,
        "parts": [one.label for one in subjects if one.label],
        "part": part,
        "finding": subject.fields["finding"],
        "warnings": [message(text, with_choices) for text in warnings],
        "other_warnings": [message(text, with_choices) for text in aside],
        "notes": list(map(message, whole["notes"])),
        "figures": {name: on_screen(spec) for name, spec in figures.items()},
        "handles": handles_of(fit, figures["clusters"]),
        "tables": [table(one, with_choices) for one in subject.tables],
        "goodness": fit_verdict(fit.goodness) if fit.goodness else None,
        "methods": fit.methods,
        "columns": fit.columns,
        "k": fit.k,
        "log": fit.log,
    }


def _parted(warnings: list[str], labels: list[str]) -> tuple[list[str], list[str]]:
    """Those that are not about the fits with these labels, and those that are."""
    # A label parts its column from its group by a comma, where a warning has a colon.
    openings = tuple(f"{label}: ".replace(": ", ", ") for label in labels)
    about = {text for text in warnings if text.replace(": ", ", ").startswith(openings)}
    return [w for w in warnings if w not in about], [w for w in warnings if w in about]


def _unused_counts(overview: Json, options: Json) -> list[str]:
    """One click on a table of frequencies would otherwise fit its labels, and say nothing."""
    chosen = [one for one in overview["columns"] if one["name"] in options["column"]]
    others = [one for one in overview["columns"] if one not in chosen and "counts" not in options]
    are_steps = all(one.get("is_steps") for one in chosen)
    names = [
        one["name"] for one in others if one["is_count"] or (are_steps and one.get("is_whole"))
    ]
    if not names:
        return []
    said = f"Each row was counted once, but {quoted(names[0])} may say how often it occurs."
    return [
        advise(said, None, *(choice(f"Use {quoted(n)} as counts", counts=n) for n in names[:4]))
    ]
