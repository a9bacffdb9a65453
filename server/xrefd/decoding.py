"""From the bytes of a file to clean text: UTF-8 with no BOM, and LF for every line end."""

import codecs
import re

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
# Those that sources are found in. With more to choose from, a guess is more often wrong.
_LEGACY = "cp1252", "iso8859-1", "cp1251", "cp932", "euc_jis_2004", "gb18030", "cp949", "big5hkscs"
_CONTINUED_COMMENT = re.compile(rb"(?m)^((?>.*?//).*[\x80-\xff])\\$")


def clean(raw: bytes, codec: str = "") -> bytes:
    """Lines and characters keep their numbers. Text that is not Unicode is in `codec`, or if
    that is empty, in the encoding that it looks like."""
    if _is_valid(raw, "utf-8"):  # nothing to convert, and loading chardet would double a query
        return _with_lf(raw.removeprefix(codecs.BOM_UTF8))
    found = _detected(raw)
    if found in _UNICODE:
        return _converted(raw, found)
    if codec:
        return _converted(raw, codec)
    # If the guess is wrong, that backslash is half a character, and must not hide the next line.
    return _CONTINUED_COMMENT.sub(rb"\1 ", _converted(raw, found))


def codec_of(raw: bytes, codec: str) -> str:
    """The one that `clean` reads the bytes in. It leaves a BOM in the text."""
    found = "utf-8" if _is_valid(raw, "utf-8") else _detected(raw)
    if found not in _UNICODE:
        return codec or found
    order = "-be" if raw.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    return "utf-8" if found.startswith("utf-8") else found + order


def other_readings(raw: bytes, codec: str, *, lossy: bool) -> list[bytes]:
    """The texts that the bytes may just as well be: none, unless `clean` had to guess. With
    `lossy`, also what is left of them when they are taken for UTF-8."""
    if codec or _is_valid(raw, "utf-8") or _detected(raw) in _UNICODE:
        return []
    fitting = [each for each in _LEGACY if _is_valid(raw, each)]
    return [_converted(raw, each) for each in ([*fitting, "utf-8"] if lossy else fitting)]


def _detected(raw: bytes) -> str:
    import chardet

    # Code would drown the few words that tell. Only UTF-16 and UTF-32 hold nulls.
    sample = raw if 0 in raw else b" ".join(word for word in raw.split() if not word.isascii())
    found = chardet.detect(sample, include_encodings=_UNICODE + _LEGACY, compat_names=False)
    return found["encoding"] or "iso8859-1"


def _is_valid(raw: bytes, codec: str) -> bool:
    try:
        return raw.isascii() or bool(raw.decode(codec))
    except UnicodeError:
        return False


def _converted(raw: bytes, codec: str) -> bytes:
    return _with_lf(raw.decode(codec, "replace").encode())


def _with_lf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
