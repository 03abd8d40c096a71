#include "javascript/script_tracer.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <climits>
#include <jitscope/jitscope.hpp>
#include <map>

#include "common/file_url.h"
#include "common/guard.h"
#include "common/mapped_file.h"
#include "common/script_source.h"
#include "javascript/planner.h"
#include "javascript/test_runners.h"
#include "javascript/token.h"

namespace jitscope::javascript {
namespace {

std::string path_of(const Script& script) {
  std::array<char, PATH_MAX> buffer;
  return std::string(runtimes::path_of_url(script.url, buffer));
}

// The body of an async function that was compiled for an older target has calls of its own. So it gets the
// place of that function, but not quite its name.
void name_async_bodies(Plan& plan, std::u16string_view source) {
  std::vector<size_t> line_starts = {0};
  for (size_t at = 0; at < source.size(); ++at) {
    if (is_line_break(source[at]) && !source.substr(at).starts_with(u"\r\n")) line_starts.push_back(at + 1);
  }
  std::map<size_t, Plan::Function*> by_start;
  for (Plan::Function& function : plan.functions) {
    if (function.line - 1 < line_starts.size())
      by_start[line_starts[function.line - 1] + function.column - 1] = &function;
  }
  for (const auto& [start, function] : by_start) {
    const auto written = runtimes::written_function_at({.utf16 = source}, static_cast<int64_t>(start));
    const auto wrapper = written ? by_start.find(written->start) : by_start.end();
    if (wrapper == by_start.end()) continue;
    function->name = wrapper->second->name + " (body)";
    function->line = wrapper->second->line;
    function->column = wrapper->second->column;
  }
}

// 0 for a function that is left alone.
std::vector<uint32_t> ids_for(const Plan& plan, const Script& script) {
  const std::string file = path_of(script);
  const std::vector<bool> is_of_tool = find_tool_functions(plan, script.source);
  std::vector<uint32_t> ids;
  for (const Plan::Function& planned : plan.functions) {
    const int64_t line = planned.line + script.first_line - 1;
    const int64_t column = planned.column + (planned.line == 1 ? script.first_column - 1 : 0);
    const jitscope_function function{text(planned.name), text(file),
                                     static_cast<uint32_t>(std::max<int64_t>(line, 0)),
                                     static_cast<uint32_t>(std::max<int64_t>(column, 0))};
    // A loader's wrapper stands before the file's first character, and its body is the file's top-level code.
    const bool is_wrapper = ids.empty() && (line < 1 || column < 1) && planned.name == "(anonymous)";
    uint32_t& id = ids.emplace_back();
    if (is_wrapper || is_of_tool[ids.size() - 1] || jitscope_wants_calls(&function) == 0) continue;
    planned.problem.empty() ? jitscope_function_id(&function, &id)
                            : jitscope_not_traced(&function, planned.problem.c_str());
  }
  return ids;
}

// A loader that wraps a file in a function puts the closing brackets after the file's last comment.
std::string wrapped_source_map_url(std::u16string_view source) {
  const size_t last_line = source.find_last_of(u'\n', source.find_last_not_of(u" \t\r\n"));
  const bool has_wrapper = last_line != std::u16string_view::npos &&
                           source.find_first_not_of(u"}); \t\r\n", last_line) == std::u16string_view::npos;
  return runtimes::source_map_url_in({.utf16 = has_wrapper ? source.substr(0, last_line) : source});
}

// Returns why it cannot. `rewritten` stays empty if no function is wanted.
std::string rewrite(const Script& script, std::u16string& rewritten) {
  if (clashes_with_hooks(script.source)) return "it has text that our hooks use";
  Plan plan = plan_script(script.source, script.is_module);
  if (!plan.failure.empty()) return "it could not be parsed: " + plan.failure;
  name_async_bodies(plan, script.source);

  // The engine tells of the map only when it has compiled the script, which is too late for these functions.
  // Without a map, this ends that of an earlier script with the same name.
  runtimes::announce_source_map(path_of(script), wrapped_source_map_url(script.source));
  const std::vector<uint32_t> ids = ids_for(plan, script);
  if (std::all_of(ids.begin(), ids.end(), [](uint32_t id) { return id == 0; })) return {};
  rewritten = plan.apply(script.source, ids,
                         jitscope_wants_counts_only() != 0 ? std::optional(script.counters) : std::nullopt);
  return {};
}

}  // namespace

std::string read_own_script(const char* name) {
  Dl_info agent{};
  dladdr(reinterpret_cast<const void*>(&read_own_script), &agent);
  std::string path = agent.dli_fname != nullptr ? agent.dli_fname : "";
  path.replace(path.rfind('/') + 1, std::string::npos, name);
  std::string text(runtimes::MappedFile(path).bytes());
  if (text.empty())
    jitscope_warn(("JavaScript calls are not traced: " + path + " is missing; run scripts/build").c_str());
  return text;
}

const ScriptTracer* ScriptTracer::get() {
  if (jitscope_wants_calls(nullptr) == 0) return nullptr;
  static const ScriptTracer* const tracer = []() -> ScriptTracer* {
    std::string prelude = read_own_script("prelude.js");
    return prelude.empty() ? nullptr : new ScriptTracer(std::move(prelude));
  }();
  return tracer;
}

void ScriptTracer::compile(const Script& script, const Engine& engine) const {
  std::u16string rewritten;
  std::string refusal;
  runtimes::guard([&] {
    refusal = rewrite(script, rewritten);
    ask_for_source_maps(script, rewritten);
  });
  if (!rewritten.empty() && engine.compile_rewritten(rewritten)) return;
  // A script that does not compile even so is not ours to list. Node tries an ES module as CommonJS first.
  if (!engine.compile_original() || (refusal.empty() && rewritten.empty())) return;
  list_as_untraced(script, refusal.empty() ? "it does not compile with our hooks" : refusal.c_str());
}

void ScriptTracer::list_as_untraced(const Script& script, const char* reason) {
  runtimes::guard([&] {
    const std::string file = path_of(script);
    const jitscope_function whole{.file = text(file)};
    jitscope_not_traced(&whole, reason);
  });
}

}  // namespace jitscope::javascript
