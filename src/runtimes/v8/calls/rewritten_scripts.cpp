#include "v8/calls/rewritten_scripts.h"

#include <array>
#include <climits>
#include <map>
#include <string>
#include <utility>

#include "common/file_url.h"

namespace jitscope::v8 {
namespace {

using javascript::ColumnShifts;
using Scripts = std::map<std::string, ColumnShifts, std::less<>>;

// A plain pointer, since V8 may announce code after exit() has run the thread's destructors.
thread_local Scripts* scripts = nullptr;

std::string key_of(std::string_view url) {
  std::array<char, PATH_MAX> buffer;
  return std::string(runtimes::path_of_url(url, buffer));
}

}  // namespace

bool has_rewritten_scripts() { return scripts != nullptr; }

const ColumnShifts* shifts_of(std::string_view url) {
  if (scripts == nullptr) return nullptr;
  const auto found = scripts->find(key_of(url));
  return found != scripts->end() ? &found->second : nullptr;
}

void note_script(std::string_view url, std::optional<ColumnShifts> shifts) {
  if (scripts != nullptr) scripts->erase(key_of(url));
  // Scripts without a name cannot be told apart.
  if (!shifts || url.empty()) return;
  if (scripts == nullptr) scripts = new Scripts;
  scripts->emplace(key_of(url), std::move(*shifts));
}

void forget_rewritten_scripts() { delete std::exchange(scripts, nullptr); }

}  // namespace jitscope::v8
