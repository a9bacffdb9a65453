"""The dialects that xrefd knows."""

from xrefd.binding.gcc.dialect import MachineDescriptions
from xrefd.binding.tablegen.dialect import TableGen
from xrefd.config.profile import Profile
from xrefd.model.dialects import Dialect
from xrefd.model.sources import Sources


def dialects_for(sources: Sources, profile: Profile) -> list[Dialect]:
    return [TableGen(sources, profile), MachineDescriptions(sources, profile)]
