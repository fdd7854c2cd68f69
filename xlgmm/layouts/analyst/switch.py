"""A choice that a built workbook has made, and that a template leaves to a cell."""

from dataclasses import dataclass

from xlgmm.layouts.page import either


@dataclass(frozen=True)
class Switch:
    """`name` is the defined name of the cell, if there is one; `is_on` is then how it starts."""

    is_on: bool
    name: str = ""

    @property
    def may_be_on(self) -> bool:
        return self.is_on or bool(self.name)

    def formula(self, if_on: object, if_off: object) -> str:
        return (
            f"IF({self.name},{if_on},{if_off})"
            if self.name
            else str(if_on if self.is_on else if_off)
        )

    def text(self, if_on: str, if_off: str = "") -> str:
        """Plain text or a Formula, from either."""
        return either(self.name, if_on, if_off) if self.name else if_on if self.is_on else if_off

    def ending(self, text: str, if_on: str) -> str:
        return self.text(text + if_on, text)
