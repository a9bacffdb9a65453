// Widen each short branch that cannot reach its target, until none is left.
#include "Machine.h"

#include <cstdlib>

namespace toy {
namespace {

constexpr int ShortReach = 254;
constexpr unsigned LongBranchSize = 4;

class BranchRelaxer {
public:
  explicit BranchRelaxer(Function &F) : F(F) {}
  bool run();

private:
  void layOut();
  bool widenBranches(Block &B);

  Function &F;
};

void BranchRelaxer::layOut() {
  unsigned Offset = 0;
  for (auto &B : F.Blocks) {
    Offset += (B->Alignment - Offset % B->Alignment) % B->Alignment;
    B->Offset = Offset;
    Offset = B->end();
  }
}

bool BranchRelaxer::widenBranches(Block &B) {
  bool Changed = false;
  int Offset = B.Offset;
  for (auto &I : B.Instrs) {
    if (I.Target && I.Size < LongBranchSize &&
        std::abs(int(I.Target->Offset) - Offset) > ShortReach) {
      I.Size = LongBranchSize;
      Changed = true;
    }
    Offset += I.Size;
  }
  return Changed;
}

// A wider branch moves the Offset of every later block, so go round again.
bool BranchRelaxer::run() {
  for (bool Changed = false;; Changed = true) {
    layOut();
    bool Widened = false;
    for (auto &B : F.Blocks)
      Widened |= widenBranches(*B);
    if (!Widened)
      return Changed;
  }
}

} // namespace

bool relaxBranches(Function &F) { return BranchRelaxer(F).run(); }

} // namespace toy
