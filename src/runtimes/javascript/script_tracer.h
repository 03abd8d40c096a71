#pragma once

// Puts call hooks into JavaScript as an engine is about to compile it. Any thread may use this.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "javascript/plan_cache.h"

namespace jitscope::javascript {

struct Script {
  std::u16string_view source;
  std::string_view url;
  bool is_module = false;
  uint32_t first_line = 1;
  bool has_source_maps = false;  // The runtime's samples follow them.
};

class ScriptTracer {
 public:
  // The name of a global property that prelude() takes `enter`, `reenter` and `leave` from.
  static constexpr const char* kHooks = "$jitscopeHooks";

  // What the engine does for one script.
  struct Engine {
    // Calls the value of planner() with the source and `is_module`. Nothing if that fails.
    std::function<std::optional<std::string>()> plan;
    // These two return whether it compiled. The first must leave no exception behind.
    std::function<bool(const std::u16string& source)> compile_rewritten;
    std::function<bool()> compile_original;
  };

  // Null if calls are not wanted or, with a warning, if our scripts are missing.
  static const ScriptTracer* get();

  // Each of these is a script. The planner's realm must not be the program's.
  const std::string& planner() const { return planner_; }
  const std::string& prelude() const { return prelude_; }

  // Compiles it with hooks if it can, and else as it is. What is left without them is listed in the
  // recording.
  void compile(const Script& script, const Engine& engine) const;

  static void list_as_untraced(const Script& script, const char* reason);

 private:
  ScriptTracer(std::string planner, std::string prelude);

  // Returns why it cannot. `rewritten` stays empty if no function is wanted.
  std::string rewrite(const Script& script, const Engine& engine, std::u16string& rewritten) const;

  std::string planner_;
  std::string prelude_;
  PlanCache cache_;
};

}  // namespace jitscope::javascript
