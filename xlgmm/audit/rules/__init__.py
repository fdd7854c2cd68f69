"""A file for each kind of finding. Any subclass of Rule in this folder is in force."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from xlgmm.audit.claims import Rule


@cache
def rules() -> list[Rule]:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return [
        rule()
        for rule in sorted(Rule.__subclasses__(), key=lambda rule: (rule.rank, rule.__name__))
    ]
