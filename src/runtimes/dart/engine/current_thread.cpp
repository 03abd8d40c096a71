#include "dart/engine/current_thread.h"

#include "dart/engine/machine_code.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

int32_t thread_variable = 0;  // From the thread pointer.

}  // namespace

bool find_current_thread(const VmSymbols& symbols) {
  thread_variable = first_thread_variable_read_by(symbols.only("dart::IsolateGroup::ForEach"));
  return thread_variable != 0;
}

Thread* current_thread() { return member<Thread*>(__builtin_thread_pointer(), thread_variable); }

}  // namespace jitscope::dart
