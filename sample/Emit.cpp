// Write a function's bytes, and patch its branches.
#include "Machine.h"

namespace toy {

static void applyFixups(const Function &F, std::vector<std::uint8_t> &Code) {
  for (const auto &Fix : F.Fixups)
    Code[Fix.Offset + 1] = (Fix.Target->Offset - Fix.Offset) / 2;
}

std::vector<std::uint8_t> emit(Function &F) {
  relaxBranches(F);
  std::vector<std::uint8_t> Code(F.Blocks.back()->end());
  for (auto It = F.Blocks.begin(); It != F.Blocks.end(); ++It) {
    auto Offset = (*It)->Offset;
    for (const auto &I : (*It)->Instrs) {
      Code[Offset] = I.Opcode;
      if (I.Target)
        F.Fixups.push_back({Offset, I.Target});
      Offset += I.Size;
    }
  }
  applyFixups(F, Code);
  return Code;
}

} // namespace toy
