"""`callers`, `outline`, `explain`, `doctor`, and the commands that look after the index."""

from textwrap import dedent

CALLS = """
    void leaf() {}
    void middle() { leaf(); leaf(); }
    void loop() { middle(); loop(); }
    void top() { leaf(); }
    void run() { top(); middle(); }
"""


def test_callers_stop_at_the_depth_and_at_recursion(xrefd):
    xrefd.write(CALLS)
    assert len(xrefd("callers", "leaf").out.splitlines()) == 3
    assert xrefd("callers", "leaf", "--depth", 9).out == dedent("""\
        function leaf()  2 callers
        ├─ middle()  main.cpp:2:17  2 uses
        │  ├─ loop()  main.cpp:3:15
        │  │  └─ loop()  main.cpp:3:25  (recursive)
        │  └─ run()  main.cpp:5:21
        └─ top()  main.cpp:4:14
           └─ run()  main.cpp:5:14
        """)
    assert xrefd("callers", "run")[:2] == (1, "function run()  no callers\n")


def test_a_function_that_a_macro_makes_is_not_taken_for_the_macro(xrefd):
    xrefd.write("""
        #define TEST(suite, name) struct suite##name { void run(); }; void suite##name::run()
        void leaf();
        TEST(Suite, Calls) { leaf(); }
        TEST(Suite, Other) {}
    """)
    assert xrefd("callers", "leaf", "-d", 2).out.splitlines()[1:] == [
        "└─ TEST(Suite, Calls)  main.cpp:3:22  (not followed: a macro makes this function)"
    ]
    [caller] = xrefd("callers", "leaf", "-d", 2, "-f", "json").json["results"][0]["callers"]
    assert (caller["callers"], caller["stop"]) == (
        None,
        "not followed: a macro makes this function",
    )


def test_only_names_that_exist_are_suggested(xrefd):
    xrefd.write('int adjust_jumps; // adjust_jump1\nauto flag = "arm-adjust-jump-tables";')
    assert xrefd("refs", "adjust_jump").err.endswith("did you mean adjust_jumps?\n")
    assert "did you mean" not in xrefd("refs", "arm-adjust-jum").err


def test_callers_as_json(xrefd):
    xrefd.write(CALLS)
    [result] = xrefd("callers", "top", "-d", 1, "-f", "json").json["results"]
    [caller] = result["callers"]
    assert (caller["name"], caller["path"], caller["callers"]) == ("run", "main.cpp", None)
    assert [(row["line"], row["role"]) for row in caller["rows"]] == [(5, "call")]


def test_undecided_callers_are_labelled_and_not_followed(xrefd):
    xrefd.write("""
        struct A { void go(); };
        struct B { void go(); };
        template <class T> void any(T t) { t.go(); }
        void start() { any(1); }
    """)
    assert xrefd("callers", "A::go", "-d", 3).out.splitlines() == [
        "method A::go()  no callers, and 1 undecided",
        "└─ any()  main.cpp:3:38  [undecided]",
    ]


def test_outline(xrefd):
    xrefd.write("namespace n {\nstruct A {\n  int f(int x) { int y; }\n};\n}\n")
    assert xrefd("outline", "main.cpp").out.splitlines() == [
        "1  namespace n",
        "2    struct A",
        "3      method f(int x)",
    ]
    [struct] = xrefd("outline", "main.cpp", "-f", "json").json["items"][0]["children"]
    assert [struct[key] for key in ("name", "line", "column", "endLine")] == ["A", 2, 8, 4]


def test_explain_follows_auto_back_to_its_source(xrefd):
    xrefd.write("""
        struct Block { int Size; };
        Block *entry();
        int f() { auto *B = entry(); return B->«use:Size»; }
    """)
    lines = xrefd("explain", xrefd.at("use")).out.splitlines()
    assert lines[0] == f"->Size at {xrefd.at('use')}: bound, read"
    assert [line.split()[1] for line in lines if line[:1].isdigit()] == ["entry()", "B", "->Size"]
    assert "   type: Block *" in lines
    assert "   member Block::Size  main.cpp:1:20" in lines


def test_explain_blames_the_step_where_inference_stopped(xrefd):
    xrefd.write("""
        struct A { int Size; }; struct B { int Size; };
        int f(Lost *L) { return L->first().«use:Size»; }
    """)
    heading, *steps = xrefd("explain", xrefd.at("use")).out.split("\n\n")
    assert heading.endswith("undecided, read")
    assert steps[0].startswith("1. Lost")
    assert ["Inference stopped here" in step for step in steps] == [True, False, False, False]


def test_explain_cuts_a_long_chain_and_says_so(xrefd):
    xrefd.write(f"struct N {{ N *n; int v; }};\nint f(N *p) {{ return p{'->n' * 60}->«use:v»; }}")
    assert "Only the last 24 steps are shown." in xrefd("explain", xrefd.at("use")).out


def test_doctor_names_what_costs_most(xrefd):
    xrefd.write("""
        --- good.cpp
        int one; int two = one;
        --- lost.cpp
        #include "Generated.inc"
        #include <vector>
        int three = made_by_the_build;
        --- broken.cpp
        void f() { int x = 1 ODD_MACRO(2) ] + ; }
        --- compile_commands.json
        [{
    """)
    with open(xrefd.root / "huge.cpp", "wb") as huge:
        huge.truncate(40 << 20)
    found = xrefd("doctor", "-f", "json").json
    assert found["sample"] == {"seed": 0, "of": 4, "files": 4, "clean": 2}
    assert [cost["name"] for cost in found["macros"]] == ["ODD_MACRO"]
    assert [(c["name"], c["count"]) for c in found["missingIncludes"]] == [("Generated.inc", 1)]
    assert "made_by_the_build" in [cost["name"] for cost in found["undecidedNames"]]
    assert found["uses"]["bound"] == 1
    assert list(found["skipped"]) == ["huge.cpp"]
    text = xrefd("doctor").out
    for part in ("50.0% cleanly", "seed 0", "compile_commands.json:", found["skipped"]["huge.cpp"]):
        assert part in text
    assert "huge.cpp" in xrefd("search", "anything").out


def test_the_seed_alone_decides_the_sample(xrefd):
    xrefd.write("".join(f"--- f{n}.c\nint v = lost{n};\n" for n in range(12)))

    def names(seed, *more):
        found = xrefd("doctor", "--sample", 3, "--seed", seed, "-f", "json", *more).json
        return [cost["name"] for cost in found["undecidedNames"]]

    unindexed = names(1, "--no-index")
    assert len(unindexed) == 3
    assert unindexed == names(1) != names(2)


def test_index_status_and_clean(xrefd):
    xrefd.write(CALLS)
    answer = xrefd("refs", "leaf")
    for command, stage, linked in (
        ("status", "none", 0),
        ("index --quick", "ready", 0),
        ("index --no-link", "done", 0),
        ("index --jobs 1", "done", 1),
        ("clean", "none", 0),
    ):
        assert xrefd(*command.split()).code == 0
        status = xrefd("status", "-f", "json").json
        assert (status["stage"], status["linked"]) == (stage, linked)
        assert xrefd("refs", "leaf") == answer


def test_linking_goes_on_after_a_file_changes_under_it(xrefd, monkeypatch):
    from xrefd.cli import progress

    def after_a_save(workspace, workers, link=progress.link_with_bar):
        xrefd.write("--- main.cpp\nvoid leaf() {}\n")
        return link(workspace, workers)

    xrefd.write(CALLS)
    monkeypatch.setattr(progress, "link_with_bar", after_a_save)
    assert xrefd("index").err == ""
    assert xrefd("status", "-f", "json").json["linked"] == 1


def test_an_indexed_tree_is_checked_before_each_answer(xrefd):
    xrefd.write(CALLS)
    xrefd("index", "--quick")
    xrefd.write("--- new.cpp\nvoid leaf();\nvoid late() { leaf(); }\n")
    assert "1 file changed since" in xrefd("status").out
    assert "late()" in xrefd("callers", "leaf").out


def test_an_index_that_cannot_be_saved_is_an_error(xrefd, monkeypatch):
    xrefd.write(CALLS)
    monkeypatch.setenv("XREFD_CACHE_DIR", str(xrefd.root / "main.cpp" / "cache"))
    ran = xrefd("index", "--quick")
    assert ran.code == 2
    assert "the index was not saved" in ran.err
    assert xrefd("refs", "leaf").code == 0
