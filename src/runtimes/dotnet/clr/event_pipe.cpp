#include "dotnet/clr/event_pipe.h"

#include <pthread.h>

#include "common/flat_string.h"
#include "common/guard.h"
#include "dotnet/clr/info.h"

namespace jitscope::dotnet {

std::string Event::text() {
  std::u16string units;
  while (const auto unit = static_cast<char16_t>(fields.fixed(2))) units += unit;
  return runtimes::to_utf8({.utf16 = units});
}

void Event::skip_text() {
  const std::string_view rest = fields.rest();
  size_t size = 0;
  while (size + 1 < rest.size() && (rest[size] | rest[size + 1]) != 0) size += 2;
  fields.take(size + 2);
}

uint64_t start_session(uint64_t keywords) {
  constexpr uint32_t kVerbose = 5;  // Below this level the compiler raises no events.
  const EventFilter filter{u"Microsoft-Windows-DotNETRuntime", keywords, kVerbose, nullptr};
  uint64_t session = 0;
  return kStartSession(info, 1, &filter, 0, &session) ? session : 0;
}

void on_new_thread(std::function<void()> work) {
  const auto run = [](void* given) -> void* {
    runtimes::guard(*static_cast<std::function<void()>*>(given));
    return nullptr;
  };
  if (pthread_t thread{}; pthread_create(&thread, nullptr, run, &work) == 0) pthread_join(thread, nullptr);
}

}  // namespace jitscope::dotnet
