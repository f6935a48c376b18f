// A scenario whose executed code and data are the same in both builds is only screened. Any other is measured.

#include "end_to_end/session.hpp"

namespace {

const std::string scenarios_source = R"(#include <bench/bench.hpp>
#include <csignal>
#include <thread>
#define ADD(name) long name(long); bench::add(#name, [](bench::State& state) { \
    long index = state.param<long>("start", 0); for (auto _ : state) bench::keep(name(++index)); });
BENCH_REGISTER {
  ADD(function) ADD(table) ADD(array_end) ADD(string) ADD(constant) ADD(jump_table) ADD(initializer) ADD(virtual_call)
  ADD(library) ADD(file) ADD(rare_call) ADD(rare_pointer) ADD(frequent_pointer) ADD(bystander)
  bench::add("thread", [](bench::State& state) {
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    for (auto _ : state) std::thread(bystander, 1).join();
  });
})";

// Each EDIT_ macro is 0, or 1 in the edited build.
const std::string subject_source = R"(#include <cstdio>
#define SUBJECT [[gnu::noipa]] long
SUBJECT spin(long count) { for (long i = 0; i < count; ++i) asm volatile(""); return count; }
SUBJECT unused() { asm volatile(".fill %c0, 1, 0x90" : : "i"(16 * EDIT_unused)); return 0; }
SUBJECT bystander(long index) { return spin(200 + index % 2); }
SUBJECT function(long index) { return spin(200 + EDIT_function + index % 2); }
static const long counts[] = {200, 200, 200, 200 + EDIT_table};
SUBJECT table(long index) { return spin(counts[index % 4]); }
asm(".pushsection .rodata; .type ends, @object; ends: .quad 200 + " TEXT_array_end ", 200; .size ends, 16\n"
    ".type after, @object; after: .quad 1; .size after, 8; .popsection");
SUBJECT array_end(long) { long count; asm("lea after(%%rip), %0; mov -16(%0), %0" : "=r"(count)); return spin(count); }
SUBJECT sum_letters(const char* text) { long sum = 0; while (*text != 0) sum += *text++; return spin(sum / 8); }
SUBJECT string(long) { return sum_letters("a literal, number " TEXT_string); }
SUBJECT constant(long index) { return spin(static_cast<long>((100.25 + EDIT_constant) * (2 + index % 2))); }
SUBJECT jump_table(long index) {
  switch (index % 8) {
    case EDIT_jump_table: return spin(201) + 1;
    case 1 - EDIT_jump_table: return spin(202) * 3;
    case 2: return spin(203) ^ 5;
    case 3: return spin(204) / 7;
    case 4: return spin(205) - 9;
    case 5: return spin(206) << 2;
    default: return spin(200);
  }
}
static long initial_count = spin(200 + EDIT_initializer);
SUBJECT initializer(long) { return spin(initial_count); }
struct Shape { virtual long get_count() const { return 200; } };
struct Square : Shape { long get_count() const override { return 201 + EDIT_virtual_call; } };
Shape* volatile shape = new Square;
SUBJECT virtual_call(long) { return spin(shape->get_count()); }
long get_library_count();
SUBJECT library(long) { return spin(get_library_count()); }
SUBJECT file(long) { static const long count = std::fgetc(std::fopen("count.txt", "r")); return spin(count); }
SUBJECT flush() { return spin(1 + EDIT_rare_call * 60'000'000L); }
SUBJECT rare_call(long index) { return index % 100'000 == 0 ? flush() : spin(1000); }
SUBJECT compact(long size) { return spin(200 + EDIT_rare_pointer * size); }
long (*volatile on_overflow)(long) = compact;
SUBJECT rare_pointer(long index) { return index % 100'000 == 0 ? on_overflow(60'000'000) : spin(1000); }
SUBJECT frequent_pointer(long) { return on_overflow(0); }
)";

class EditedPlugin : public test::Session {
 public:
  explicit EditedPlugin(bool has_layouts = true) : has_layouts_(has_layouts) {
#if !defined(__x86_64__)
    SKIP_UNLESS(false, "tracing needs x86-64");
#endif
    SKIP_UNLESS(test::sanitizer.empty(), "a sanitized build is not traced");
    compile("scenarios", scenarios_source, {"-c"});
    write("count.txt", "d");
    build("base", "");
  }

  /// Builds DIRECTORY/suite.so with one edit.
  void build(const std::string& directory, const std::string& edit) const {
    std::filesystem::create_directories(path() / directory);
    compile(directory + "/libcount",
            "long get_library_count() { return " + std::string(edit == "library" ? "201;}" : "200;}"));
    test::Arguments flags{"scenarios.so", "-fno-semantic-interposition", "-L" + directory, "-lcount",
                          "-Wl,-rpath,$ORIGIN"};
    for (const std::string name : {"unused", "function", "table", "array_end", "string", "constant", "jump_table",
                                   "initializer", "virtual_call", "rare_call", "rare_pointer"}) {
      flags.push_back("-DEDIT_" + name + (name == edit ? "=1" : "=0"));
      flags.push_back("-DTEXT_" + name + (name == edit ? "=\"1\"" : "=\"0\""));
    }
    if (has_layouts_)
      flags.insert(flags.end(),
                   {"-Wl,--emit-relocs,--build-id", "-T", test::get_source_path("sdk/include/bench/layout.ld")});
    compile(directory + "/suite", subject_source, flags);
  }

  [[nodiscard]] test::JsonOutput compare_builds(const host::Names& scenarios, test::Arguments arguments = {}) const {
    write("short.yaml", "{plugins: [new/suite.so], sampling: {time: 40ms}}");
    arguments.insert(arguments.begin(), {"run", "short.yaml", "--against", "base"});
    for (const std::string& scenario : scenarios) arguments.insert(arguments.end(), {"--filter", scenario});
    return run_json(arguments);
  }

 private:
  bool has_layouts_;
};

bool is_same_code(const test::JsonOutput& output, const std::string& scenario) {
  return output.get_change(scenario)["same_code"].get_bool();
}

}  // namespace

TEST_CASE("an edit makes exactly the scenario that uses it differ") {
  const EditedPlugin plugin;
  for (const std::string edit : {"function", "table", "array_end", "string", "constant", "jump_table", "virtual_call",
                                 "library", "initializer"}) {
    CAPTURE(edit);
    plugin.build("new", edit);
    const auto output = plugin.compare_builds({edit, "bystander"});
    CHECK_FALSE(is_same_code(output, edit));
    CHECK(output.get_change(edit)["pairs"].get_number() >= 6);
    CHECK(is_same_code(output, "bystander") == (edit != "initializer"));  // Every process runs an initialiser.
  }
}

TEST_CASE("the same code is screened, unless a parameter, a thread or --measure-all puts it in doubt") {
  const EditedPlugin plugin;
  plugin.build("new", "unused");
  const auto screened = plugin.compare_builds({"function", "jump_table", "string", "virtual_call", "file", "thread"});
  for (const char* scenario : {"function", "jump_table", "string", "virtual_call", "file"}) {
    CAPTURE(scenario);
    CHECK(is_same_code(screened, scenario));
    CHECK(screened.get_verdict(scenario) == "unchanged");
  }
  CHECK(screened.get_result("thread")["status"].text == "ok");
  CHECK_FALSE(is_same_code(screened, "thread"));
  CHECK_FALSE(is_same_code(plugin.compare_builds({"function"}, {"--against-set", "start=1"}), "function"));
  CHECK_FALSE(is_same_code(plugin.compare_builds({"function"}, {"--measure-all"}), "function"));
}

TEST_CASE("a slowdown in a path that a screening does not reach is still found") {
  const EditedPlugin plugin;
  for (const std::string edit : {"rare_call", "rare_pointer"}) {
    CAPTURE(edit);
    plugin.build("new", edit);
    const auto output =
        plugin.run_json({"run", "new/suite.so", "--against", "base", "--filter", edit, "--filter", "frequent_pointer"});
    CHECK(output.get_verdict(edit) == "regressed");
  }
}

TEST_CASE("a stored comparison uses fingerprints and earlier pairs, and --remeasure measures only the rest") {
  const EditedPlugin plugin;
  plugin.build("new", "function");
  const auto record = [&](const std::string& directory) {
    plugin.write("plain.yaml",
                 "{plugins: [" + directory + "/suite.so], sampling: {time: 40ms}, thresholds: {time: 300%, p95: off}}");
    REQUIRE(plugin.run_text({"run", "plain.yaml", "--filter", "function", "--filter", "bystander", "--filter", "file"})
                .status == 0);
  };
  record("base");
  record("new");
  plugin.write("count.txt", "e");
  record("new");
  const auto stored = plugin.run_json({"compare", "1", "2"});
  CHECK(is_same_code(stored, "bystander"));
  CHECK(is_same_code(stored, "file"));
  CHECK_FALSE(is_same_code(stored, "function"));
  CHECK_FALSE(is_same_code(plugin.run_json({"compare", "2", "3"}), "file"));

  const auto remeasured = plugin.run_json({"compare", "1", "2", "--remeasure"});
  CHECK(remeasured.get_change("bystander")["pairs"].is_null());
  CHECK(remeasured.get_change("function")["pairs"].get_number() >= 6);

  REQUIRE(plugin.run_text({"run", "plain.yaml", "--against", "1", "--filter", "function"}).status == 0);
  CHECK(plugin.run_json({"compare", "1", "2"}).get_change("function")["paired_run"].get_number() == 4);
  CHECK(plugin.run_json({"compare", "2", "1"}).get_change("function")["paired_run"].is_null());
}

TEST_CASE("a plugin without layouts has the same code after its code has moved") {
  const EditedPlugin plugin(false);
  plugin.build("new", "unused");
  const auto output = plugin.compare_builds({"function", "table"}, {"--threshold", "0%"});
  CHECK(output.status == 0);
  CHECK(is_same_code(output, "function"));
  CHECK(is_same_code(output, "table"));
}
