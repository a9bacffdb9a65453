"""The `Db` with its two recursive queries tied in. Everything below it is imported from here."""

from xrefd.cpp.binding import inference, uses
from xrefd.cpp.binding.db import Db


class Binder(Db):
    bind = uses.bind
    type_of = inference.type_of
