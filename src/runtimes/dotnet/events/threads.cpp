#include "dotnet/events/threads.h"

#include <map>
#include <mutex>

#include "base/immortal.h"
#include "common/flat_string.h"
#include "common/guard.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/profiler.h"

namespace jitscope::dotnet {
namespace {

// The names that threads got from other threads, mostly before they started.
struct GivenNames {
  std::mutex mutex;
  std::map<ThreadId, std::string> by_thread;
};

Immortal<GivenNames> given;

bool is_current(ThreadId thread) {
  ThreadId current = 0;
  return kGetCurrentThread(info, &current) && current == thread;
}

Result on_renamed(void* /*self*/, ThreadId thread, uint32_t size, const char16_t* units) {
  runtimes::guard([&] {
    std::string name = runtimes::to_utf8({.utf16 = {units, size}});
    if (is_current(thread)) return void(jitscope_name_thread(name.c_str()));
    const std::lock_guard lock(given->mutex);
    given->by_thread[thread] = std::move(name);
  });
  return 0;
}

Result on_started_or_ended(void* /*self*/, ThreadId thread) {
  const bool is_own = is_current(thread);
  const std::lock_guard lock(given->mutex);
  if (const auto node = given->by_thread.extract(thread); node && is_own)
    jitscope_name_thread(node.mapped().c_str());
  return 0;
}

}  // namespace

void report_thread_names() {
  set_callback(Callback::thread_renamed, on_renamed);
  set_callback(Callback::thread_started, on_started_or_ended);
  set_callback(Callback::thread_ended, on_started_or_ended);
  watch(kWatchThreads);
}

}  // namespace jitscope::dotnet
