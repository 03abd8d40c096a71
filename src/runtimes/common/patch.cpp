// The part of Patch that is the same on every architecture.

#include "common/patch.h"

#include <vector>

#include "common/code_pages.h"
#include "common/guard.h"
#include "common/live_writes.h"

namespace jitscope::runtimes {
namespace {

thread_local std::vector<LiveWrite>* deferred_writes = nullptr;

}  // namespace

bool Patch::listen(void* function, Listener listener) {
  const uint64_t original = copy_start(static_cast<const uint8_t*>(function));
  if (original == 0) return false;
  void* entry = listening_stub(reinterpret_cast<void*>(original), listener);
  return entry != nullptr &&
         Patch().apply(static_cast<uint8_t*>(function), reinterpret_cast<uint64_t>(entry));
}

bool Patch::while_running(const std::function<bool()>& patch) {
  std::vector<LiveWrite> writes;
  bool is_ready = false;
  deferred_writes = &writes;
  guard([&] { is_ready = patch(); });
  deferred_writes = nullptr;
  return is_ready && write_while_running(writes);
}

bool Patch::is_deferred() { return deferred_writes != nullptr; }

void Patch::remove() { write(original_); }

bool Patch::write(const Bytes& bytes) {
  if (!is_deferred()) return write_code(function_, bytes);
  deferred_writes->push_back({function_, bytes});
  return true;
}

}  // namespace jitscope::runtimes
