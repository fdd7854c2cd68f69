import json
import re

from xlgmm.browser.calls import reply_to

FLAG = re.compile(r"(?<![\w-])(--[a-z]|-[kco]\b)|`xlgmm")


def reply(name, **arguments):
    return json.loads(reply_to(name, json.dumps(arguments, default=str), lambda *_: None))


def answer(name, **arguments):
    found = reply(name, **arguments)
    assert "problem" not in found, found
    return found["answer"]


def explored(file, **options):
    return answer("explore", file=file, options=options)


def problem(file, **options):
    return reply("explore", file=file, options=options)["problem"]


def chosen(message, label):
    return next(one["options"] for one in message["choices"] if one["label"].startswith(label))


def with_choice(options, choice):
    return {name: value for name, value in (options | choice).items() if value is not None}
