"""Keeping the latest results of slow functions between calls."""

import json
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from xlgmm import advice

P = ParamSpec("P")
T = TypeVar("T")


def remembered(count: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, for arguments that are JSON. The advice that was given is given again.

    The page never uses one path for two files, so a path stands for a file's content.
    """

    def decorated(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(count)
        def once(spelled: str) -> tuple[Any, dict[str, advice.Advice]]:
            arguments, keywords = json.loads(spelled)
            earlier = advice.heard_so_far()
            with advice.listening() as heard:
                try:
                    return function(*arguments, **keywords), heard
                finally:
                    earlier.update(heard)  # an error gives advice too

        @wraps(function)
        def recalled(*arguments: P.args, **keywords: P.kwargs) -> T:
            result, heard = once(json.dumps([arguments, keywords], sort_keys=True))
            advice.heard_so_far().update(heard)
            return result

        return recalled

    return decorated
