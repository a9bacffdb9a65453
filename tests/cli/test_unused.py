import pytest

TREE = """
    --- .xrefd.toml
    profile = "llvm"
    --- lib/ir.h
    #define CLASS_INDEX(n) static int index() { return n; }
    struct Guard { ~Guard(); };
    struct Base { virtual void hook(); virtual void lonely(); };
    struct Block : Base {
      int size, spare, stamp, serial, in_arm, in_macro, doubted, tested;
      Guard guard; char padding[4];
      CLASS_INDEX(1)
      Block() : stamp(0) {}
      void hook() override;
      int *begin();
      int first(); int first() const;
    };
    struct Pair { int left, right; }; struct Other { int doubted; };
    union Bits { int whole; char low; };
    enum Kind { Add, Sub };
    void pasted_add();
    [[maybe_unused]] static void kept() {}
    extern "C" void exported();
    --- lib/ir.cpp
    #include "ir.h"
    #define READ(b) (b).in_macro
    #define CALL(what) pasted_##what()
    static int spin(int n) { return spin(n - 1); }
    int next(Block &b) { return b.serial++; }
    int main() {
      Block b; Pair pair = {1, 2}; Bits bits;
      b.stamp = 1; if (b.size) b.stamp += 2; bits.low = 0;
    #ifdef RARE
      return b.in_arm;
    #endif
      CALL(add);
      return b.size + pair.left + next(b) + READ(b) + unknown().doubted + Add + b.first()
        + Block::index();
    }
    --- lib/Target/Toy/Toy.td
    class Target; def Toy : Target;
    class Operand; class Instruction<Operand o> { Operand Op = o; }
    class Forgotten;
    def used_op : Operand;
    def spare_op : Operand;
    def ADD : Instruction<used_op>;
    --- tests/check.cpp
    #include "../lib/ir.h"
    int check(Block &b) { return b.tested; }
"""


@pytest.mark.parametrize("is_linked", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_only_what_can_go_is_listed(xrefd, is_linked):
    xrefd.write(TREE)
    if is_linked:
        xrefd("index")
    answer = xrefd("unused", "-f", "json").json
    assert {each["symbol"]["qualifiedName"]: each["why"] for each in answer["unused"]} == {
        "Base::lonely": "unused",
        "Block::spare": "unused",
        "Block::stamp": "only-written",
        "Block::tested": "only-in-tests",
        "Pair::right": "only-written",
        "Sub": "unused",
        "spin": "unused",
        "Forgotten": "unused",
        "spare_op": "unused",
    }
    assert any("in doubt" in note for note in answer["notes"])
    assert any("1 TableGen record" in note for note in answer["notes"])


def test_paths_pick_the_declarations_and_not_the_uses(xrefd):
    xrefd.write("""
        --- a/own.h
        void used(); void idle();
        --- b/user.cpp
        #include "../a/own.h"
        int main() { used(); }
    """)
    assert "function idle()  a/own.h:1:19" in xrefd("unused", "a").out
    assert "used()" not in xrefd("unused", "a").out
    assert xrefd("unused", "b").code == 1


def test_what_generated_code_may_call_is_not_listed(xrefd):
    xrefd.write("""
        --- Emitter.cpp
        static int decodeGPRClass() { return 0; }
        #include "ToyGenDisassembler.inc"
        --- Toy.td
        def imm { string EncoderMethod = "encodeImm"; }
        --- Other.cpp
        int encodeImm(); int idle();
    """)
    answer = xrefd("unused", "-f", "json").json
    assert [each["symbol"]["name"] for each in answer["unused"]] == ["idle"]
    assert "not listed, as generated code may use them: 2 names" in answer["notes"]


def test_uses_that_are_easily_missed(xrefd):
    xrefd.write("""
        --- visit.h
        template <class T> void visit(T &visitor) { visitor.range(); }
        enum Condition { Equal, Overflow, Count };
        --- a.cpp
        #include "visit.h"
        struct Live { void range() {} };
        namespace detail { void enrol(int *); void leave(int); }
        int main(int n) {
          QUIET_POP
          detail::enrol(&n);
          QUIET_POP
          detail::leave(n);
          Live live; visit(live);
        }
        --- b.cpp
        #include "visit.h"
        struct Dead { void range() {} };
        int main() { Dead dead; visit(dead); }
    """)
    assert xrefd("unused", "-f", "json").json["unused"] == []
    assert "not renamed" in xrefd("rename", "Dead::range", "span").err
