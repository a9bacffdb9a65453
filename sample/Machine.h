// The machine code of a toy back end, just before it is written out.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace toy {

struct Block;

struct Instr {
  unsigned Opcode = 0;
  unsigned Size = 2;
  Block *Target = nullptr; // Set on branches only.
};

struct Block {
  std::vector<Instr> Instrs;
  unsigned Alignment = 2;
  unsigned Offset = 0; // From the start of the function, in bytes.

  unsigned end() const {
    unsigned End = Offset;
    for (const Instr &I : Instrs)
      End += I.Size;
    return End;
  }
};

// A place in the output that the linker must patch.
struct Fixup {
  unsigned Offset;
  const Block *Target;
};

struct Function {
  std::vector<std::unique_ptr<Block>> Blocks;
  std::vector<Fixup> Fixups;
};

bool relaxBranches(Function &F);
std::vector<std::uint8_t> emit(Function &F);

} // namespace toy
