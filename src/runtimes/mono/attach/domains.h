#pragma once

// Reads from Mono's private tables what a profiler learns from events if it is there from the start. The
// offsets are those of Mono 6.8 and 6.12. Call these under run_in_mono(), or from a callback of Mono's.

#include <mono/metadata/appdomain.h>
#include <pthread.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "mono/root_sources.h"

namespace jitscope::mono {

// Checks the version and the root domain's tables. The other functions need that to have passed.
bool can_read_domains(std::string_view version);

// Skips those that are being unloaded.
void for_each_domain(const std::function<void(MonoDomain*)>& visit);

// Waits for for_each_domain() to end. Call it when Mono says that it will free a domain, or shut down.
void wait_for_domain_readers();

// Mono's own lock of a domain. While it is held, no method enters or leaves the domain's table. Its holder
// may not load anything.
class DomainLock {
 public:
  explicit DomainLock(MonoDomain* domain);
  DomainLock(const DomainLock&) = delete;
  DomainLock& operator=(const DomainLock&) = delete;
  ~DomainLock() { pthread_mutex_unlock(mutex_); }

 private:
  pthread_mutex_t* mutex_;
};

struct ListedCode {
  MonoMethod* method;  // Null for a trampoline.
  std::span<const uint8_t> bytes;
  MonoJitInfo* info;  // That of a dynamic method may be freed at any time.
};

// What the JIT has made in this domain.
std::vector<ListedCode> compiled_code_of(MonoDomain* domain);

// The starts of the methods that Mono has loaded from AOT images.
std::vector<const uint8_t*> loaded_aot_methods();

// The roots that hold static fields, and Mono's own queues.
RootSources::Ranges existing_root_ranges();

}  // namespace jitscope::mono
