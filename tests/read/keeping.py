"""The ways in which people keep a file. None may change what it says."""

import re


def in_mail(text):
    return ("From: someone\nSubject: Re: 2 results, and a question\n\nHi,\n\n"
            f"Here are the numbers, from 3 runs on 2 days:\n\n{text}\n"
            "3 of these look odd, but then, I ran them at 5.\n\nThanks, and bye\n-- \nA. N.\n")


def quoted(text, mark="> "):
    return "".join((mark + line).rstrip(" ") + "\n" for line in text.splitlines())


WAYS = {
    "quoted twice in a mail": lambda text: in_mail(quoted(in_mail(text), "> > ")),
    "fenced under a title, CRLF, BOM":
        lambda text: "\ufeff" + f"# Results\n\n```text\n{text}```\n".replace("\n", "\r\n"),
    "indented, UTF-16": lambda text: quoted(text, "    ").encode("utf-16"),
    "CR, no last line end, big-endian UTF-16":
        lambda text: ("\ufeff" + text.rstrip("\n").replace("\n", "\r")).encode("utf-16-be"),
}


def collapsed(text):
    return re.sub(r"[ \t]+", " ", text)
