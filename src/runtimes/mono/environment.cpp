#include "mono/environment.h"

#include <mono/jit/jit.h>
#include <mono/metadata/profiler.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

namespace jitscope::mono {
namespace {

std::map<std::string, std::optional<std::string>>* originals;  // Never freed.

void restore(MonoProfiler* /*profiler*/) {
  for (const auto& [variable, own] : *originals)
    own ? setenv(variable.c_str(), own->c_str(), 1) : unsetenv(variable.c_str());
}

}  // namespace

std::string variable_or_nothing(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> own_options() {
  std::vector<std::string> options;
  std::istringstream variable(variable_or_nothing("MONO_ENV_OPTIONS"));
  for (std::string word; variable >> word;) options.push_back(word);
  std::ifstream command("/proc/self/cmdline");
  std::string word;
  std::getline(command, word, '\0');
  while (std::getline(command, word, '\0') && !word.ends_with(".exe") && !word.ends_with(".dll"))
    options.push_back(word);
  return options;
}

void override_variable(const char* variable, const char* value, const char* separator) {
  if (originals == nullptr) {
    originals = new std::map<std::string, std::optional<std::string>>;
    mono_profiler_set_runtime_initialized_callback(mono_profiler_create(nullptr), restore);
  }
  const char* own = std::getenv(variable);
  originals->try_emplace(variable, own != nullptr ? std::optional<std::string>(own) : std::nullopt);
  const bool is_kept = separator != nullptr && own != nullptr && *own != '\0';
  setenv(variable, ((is_kept ? own + std::string(separator) : "") + value).c_str(), 1);
}

void turn_off_aot() {
  std::string option = "-O=-aot";
  override_variable("MONO_ENV_OPTIONS", option.c_str(), " ");
  // A program that embeds Mono does not read that.
  char* options = option.data();
  mono_jit_parse_options(1, &options);
}

}  // namespace jitscope::mono
