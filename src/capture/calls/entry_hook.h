#pragma once

// Manages entry sites, and chooses what the entry stub calls: nothing, the host's hook, or the call tracer.
// The stub has one handler at a time.

#include <jitscope/jitscope.h>

#include "capture/calls/stubs.h"

namespace jitscope::capture {

// Detects the CPU's vector registers. It must run before jitscope_keep_vectors, and claim_entry_stub calls
// it.
SIGNAL_SAFE void detect_vectors();

// Whether the host has asked for a site or for the stub.
inline constinit std::atomic<bool> has_entry_sites = false;

// Writes an aligned site. If one is there already, other threads may be running it.
SIGNAL_SAFE void write_entry_site(void* site, bool on);

SIGNAL_SAFE inline bool is_in_entry_stub(uint64_t address) {
  return address >= reinterpret_cast<uint64_t>(jitscope_entry_stub_start) &&
         address < reinterpret_cast<uint64_t>(jitscope_entry_stub_end);
}

// These return false if the stub is in use.
SIGNAL_SAFE bool set_host_hook(jitscope_entry_hook hook);
bool claim_entry_stub(EntryHandler handler);

// Does nothing unless `handler` is the stub's current handler.
void release_entry_stub(EntryHandler handler);

}  // namespace jitscope::capture
