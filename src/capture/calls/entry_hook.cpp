// Compiled without vector registers, since the stub has not saved them when it calls this.

#include "capture/calls/entry_hook.h"

constinit std::atomic<EntryHandler> jitscope_entry_handler = nullptr;

namespace jitscope::capture {
namespace {

constinit std::atomic<jitscope_entry_hook> host_hook = nullptr;

uint64_t call_host_hook(uint64_t function, uint64_t* slot) {
  if (const jitscope_entry_hook hook = host_hook.load(std::memory_order_acquire)) {
    jitscope_keep_vectors(reinterpret_cast<void (*)()>(hook), function, reinterpret_cast<uint64_t>(slot));
  }
  return 0;
}

}  // namespace

bool set_host_hook(jitscope_entry_hook hook) {
  if (hook == nullptr) {
    EntryHandler owner = call_host_hook;
    if (!jitscope_entry_handler.compare_exchange_strong(owner, nullptr)) return owner == nullptr;
    host_hook = nullptr;
    return true;
  }
  // Whoever sets `host_hook` first owns it, and only then is it called.
  jitscope_entry_hook none = nullptr;
  if (!host_hook.compare_exchange_strong(none, hook)) return false;
  if (claim_entry_stub(call_host_hook)) return true;
  host_hook = nullptr;
  return false;
}

bool claim_entry_stub(EntryHandler handler) {
  detect_vectors();
  EntryHandler none = nullptr;
  return jitscope_entry_handler.compare_exchange_strong(none, handler);
}

void release_entry_stub(EntryHandler handler) {
  jitscope_entry_handler.compare_exchange_strong(handler, nullptr);
}

}  // namespace jitscope::capture
