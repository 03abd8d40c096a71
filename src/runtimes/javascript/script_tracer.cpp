#include "javascript/script_tracer.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <climits>
#include <jitscope/jitscope.hpp>

#include "common/file_url.h"
#include "common/flat_string.h"
#include "common/guard.h"
#include "common/mapped_file.h"
#include "javascript/planner.h"

namespace jitscope::javascript {
namespace {

std::string path_of(const Script& script) {
  std::array<char, PATH_MAX> buffer;
  return std::string(runtimes::path_of_url(script.url, buffer));
}

// 0 for a function that is left alone.
std::vector<uint32_t> ids_for(const Plan& plan, const Script& script) {
  const std::string file = path_of(script);
  std::vector<uint32_t> ids;
  for (const Plan::Function& planned : plan.functions) {
    const jitscope_function function{text(planned.name), text(file), planned.line + script.first_line - 1,
                                     planned.column};
    uint32_t& id = ids.emplace_back();
    if (jitscope_wants_calls(&function) == 0) continue;
    planned.problem.empty() ? jitscope_function_id(&function, &id)
                            : jitscope_not_traced(&function, planned.problem.c_str());
  }
  return ids;
}

// From a comment on the last line, or "".
std::string source_map_url_of(std::u16string_view source) {
  constexpr std::u16string_view kStart = u"//# sourceMappingURL=";
  source = source.substr(0, source.find_last_not_of(u" \t\r\n") + 1);
  source.remove_prefix(source.rfind('\n') + 1);
  return source.starts_with(kStart) ? runtimes::to_utf8({.utf16 = source.substr(kStart.size())}) : "";
}

// Returns why it cannot. `rewritten` stays empty if no function is wanted.
std::string rewrite(const Script& script, std::u16string& rewritten) {
  if (clashes_with_hooks(script.source)) return "it has text that our hooks use";
  const Plan plan = plan_script(script.source, script.is_module);
  if (!plan.failure.empty()) return "it could not be parsed: " + plan.failure;

  // The engine tells of the map only when it has compiled the script, which is too late for these functions.
  const std::string map = script.has_source_maps ? source_map_url_of(script.source) : "";
  if (!map.empty()) jitscope_source_map(text(path_of(script)), text(map));
  const std::vector<uint32_t> ids = ids_for(plan, script);
  if (std::all_of(ids.begin(), ids.end(), [](uint32_t id) { return id == 0; })) return {};
  rewritten = plan.apply(script.source, ids);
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
  runtimes::guard([&] { refusal = rewrite(script, rewritten); });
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
