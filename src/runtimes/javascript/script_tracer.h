#pragma once

// Puts call hooks into JavaScript as an engine is about to compile it. Any thread may use this.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace jitscope::javascript {

struct Script {
  std::u16string_view source;
  std::string_view url;
  bool is_module = false;
  int64_t first_line = 1;  // This and first_column are below 1 if a wrapper precedes the file's text.
  uint32_t counters = 0;   // How many of them its realm has.
  int64_t first_column = 1;
};

// Reads one of our scripts from the agent's folder. If it is missing, this warns and returns "".
std::string read_own_script(const char* name);

class ScriptTracer {
 public:
  // The name of a global property that prelude() takes `enter`, `reenter` and `leave` from. It may also have
  // `counters`, an ArrayBuffer over the thread's jitscope_call_counters.
  static constexpr const char* kHooks = "$jitscopeHooks";

  // What the engine does for one script.
  struct Engine {
    // Both return whether it compiled. The first must leave no exception behind.
    std::function<bool(const std::u16string& source)> compile_rewritten;
    std::function<bool()> compile_original;
  };

  // Null if calls are not wanted or, with a warning, if prelude.js is missing.
  static const ScriptTracer* get();

  // A script to run once in each realm, before any code with hooks.
  const std::string& prelude() const { return prelude_; }

  // Compiles the script with hooks if possible, and otherwise unchanged. The recording lists whatever is not
  // traced.
  void compile(const Script& script, const Engine& engine) const;

  static void list_as_untraced(const Script& script, const char* reason);

 private:
  explicit ScriptTracer(std::string prelude) : prelude_(std::move(prelude)) {}

  std::string prelude_;
};

}  // namespace jitscope::javascript
