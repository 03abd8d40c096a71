#include "bun/dump_option.h"

#include <jitscope/jitscope.h>
#include <strings.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "common/imports.h"
#include "common/warnings.h"

namespace jitscope::bun {
namespace {

constexpr std::string_view kOption = "BUN_JSC_useJITDump=1";
constexpr std::string_view kOptionPrefix = "BUN_JSC_";

// The engine reads this variable once, just before its options.
constexpr std::string_view kFirstQuestion = "JSC_SIGNAL_FOR_GC";

std::atomic<bool> has_asked = false;
std::atomic<char**> borrowed_slot = nullptr;
char* displaced = nullptr;  // What that slot had.

void borrow_slot() {
  for (char** slot = environ; slot != nullptr && *slot != nullptr; ++slot) {
    if (std::string_view(*slot).starts_with(kOptionPrefix)) continue;
    displaced = *slot;
    borrowed_slot = slot;
    *slot = const_cast<char*>(kOption.data());
    return;
  }
  runtimes::warn_only_native(
      "Bun has no variable in its environment, whose place our option needs for a moment");
}

// Returns whether a slot was borrowed.
bool return_slot() {
  char** slot = borrowed_slot.exchange(nullptr);
  if (slot != nullptr) *slot = displaced;
  return slot != nullptr;
}

char* on_getenv(const char* name) {
  if (name == kFirstQuestion && !has_asked.exchange(true)) borrow_slot();
  const size_t size = std::strlen(name);
  if (borrowed_slot != nullptr && std::strncmp(displaced, name, size) == 0 && displaced[size] == '=')
    return displaced + size + 1;
  return std::getenv(name);
}

// The engine compares each option with the names that it knows. By then it has its own pointer to ours.
int on_strncasecmp(const char* first, const char* second, size_t size) {
  if (first == kOption.data() + kOptionPrefix.size()) return_slot();
  return strncasecmp(first, second, size);
}

}  // namespace

std::string ask_for_jitdump(const runtimes::Executable& executable) {
  // Bun exits if it is given an option that it does not have.
  if (runtimes::find_text(executable.constants.bytes, std::string("useJITDump") + '\0') == std::string::npos)
    return "this build of Bun has no jitdump";
  for (const char* name :
       {"BUN_JSC_useJITDump", "BUN_JSC_jitDumpDirectory", "BUN_JSC_useIRDump", "BUN_JSC_useSourceCodeDump"}) {
    if (std::getenv(name) != nullptr) return std::string("Bun has one jitdump, and ") + name + " is set";
  }
  const auto* inside = reinterpret_cast<const void*>(executable.code.address);
  runtimes::replace_import(inside, "strncasecmp", on_strncasecmp);
  runtimes::replace_import(inside, "getenv", on_getenv);
  return {};
}

void stop_asking() {
  if (return_slot()) runtimes::warn_only_native("this Bun did not read the option for its jitdump");
}

}  // namespace jitscope::bun
