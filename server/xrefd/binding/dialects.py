"""The dialects that xrefd knows."""

from xrefd.binding.gcc.dialect import MachineDescriptions
from xrefd.config.profile import Profile
from xrefd.model.dialects import Dialect
from xrefd.model.sources import Sources


def dialects_for(sources: Sources, profile: Profile) -> list[Dialect]:
    return [MachineDescriptions(sources, profile)]
