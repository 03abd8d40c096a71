#include "javascript/script_tracer.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <jitscope/jitscope.hpp>

#include "common/file_url.h"
#include "common/flat_string.h"
#include "common/guard.h"
#include "common/mapped_file.h"
#include "javascript/plan.h"

namespace jitscope::javascript {
namespace {

// From the agent's folder; empty, with a warning, if it is missing.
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
                            : jitscope_not_traced(&function, std::string(planned.problem).c_str());
  }
  return ids;
}

bool is_minified(const Plan& plan) {
  constexpr size_t kManyOnOneLine = 10;
  for (size_t i = kManyOnOneLine; i < plan.functions.size(); ++i) {
    if (plan.functions[i].line == plan.functions[i - kManyOnOneLine].line) return true;
  }
  return false;
}

// From a comment on the last line, or "".
std::string source_map_url_of(std::u16string_view source) {
  constexpr std::u16string_view kStart = u"//# sourceMappingURL=";
  source = source.substr(0, source.find_last_not_of(u" \t\r\n") + 1);
  source.remove_prefix(source.rfind('\n') + 1);
  return source.starts_with(kStart) ? runtimes::to_utf8({.utf16 = source.substr(kStart.size())}) : "";
}

}  // namespace

ScriptTracer::ScriptTracer(std::string planner, std::string prelude)
    : planner_(std::move(planner)), prelude_(std::move(prelude)), cache_(planner_) {
  if (!cache_.problem().empty())
    jitscope_warn(
        ("scripts are parsed anew on every run, since there is no cache: " + cache_.problem()).c_str());
}

const ScriptTracer* ScriptTracer::get() {
  if (jitscope_wants_calls(nullptr) == 0) return nullptr;
  static const ScriptTracer* const tracer = []() -> ScriptTracer* {
    const std::string parser = read_own_script("acorn.js");
    const std::string planner = read_own_script("planner.js");
    std::string prelude = read_own_script("prelude.js");
    if (parser.empty() || planner.empty() || prelude.empty()) return nullptr;
    return new ScriptTracer(parser + '\n' + planner, std::move(prelude));
  }();
  return tracer;
}

std::string ScriptTracer::rewrite(const Script& script, const Engine& engine,
                                  std::u16string& rewritten) const {
  if (clashes_with_hooks(script.source)) return "it has text that our hooks use";
  const std::string key = cache_.key_of(script.source, script.is_module);
  const std::optional<std::string> cached = cache_.read(key);
  const std::optional<std::string> described = cached ? cached : engine.plan();
  const std::optional<Plan> plan = described ? Plan::parse(*described, script.source.size()) : std::nullopt;
  if (!plan) return "the engine could not run our parser";
  if (!cached && plan->is_lasting) cache_.write(key, *described);
  if (!plan->failure.empty()) return "it could not be parsed: " + std::string(plan->failure);

  // The engine tells of the map only when it has compiled the script, which is too late for these functions.
  const std::string map = script.has_source_maps ? source_map_url_of(script.source) : "";
  if (!map.empty()) jitscope_source_map(text(path_of(script)), text(map));
  const std::vector<uint32_t> ids = ids_for(*plan, script);
  if (std::all_of(ids.begin(), ids.end(), [](uint32_t id) { return id == 0; })) return {};
  rewritten = plan->apply(script.source, ids);
  static std::atomic<bool> has_warned = false;
  if (!map.empty() && is_minified(*plan) && !has_warned.exchange(true))
    jitscope_warn(
        "call hooks shift the columns of minified scripts, so their source maps misplace samples and stack "
        "traces; `calls` is not affected");
  return {};
}

void ScriptTracer::compile(const Script& script, const Engine& engine) const {
  std::u16string rewritten;
  std::string refusal;
  runtimes::guard([&] { refusal = rewrite(script, engine, rewritten); });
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
