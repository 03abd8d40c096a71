#pragma once

// Who the entry stub calls: nobody, the host's hook, or the call tracer.

#include <jitscope/jitscope.h>

#include "capture/calls/stubs.h"

namespace jitscope::capture {

// Call before jitscope_keep_vectors. Claiming the stub does.
SIGNAL_SAFE void detect_vectors();

// Whether the host has asked for a site or for the stub.
inline constinit std::atomic<bool> has_entry_sites = false;

// Returns the machine code of an entry site.
SIGNAL_SAFE uint64_t entry_site(bool on);

// Overwrites an aligned site while other threads may be running it.
SIGNAL_SAFE void write_entry_site(void* site, uint64_t bytes);

SIGNAL_SAFE inline bool is_in_entry_stub(uint64_t address) {
  return address >= reinterpret_cast<uint64_t>(jitscope_entry_stub_start) &&
         address < reinterpret_cast<uint64_t>(jitscope_entry_stub_end);
}

// These return false if the stub is in use.
SIGNAL_SAFE bool set_host_hook(jitscope_entry_hook hook);
bool claim_entry_stub(EntryHandler handler);

// Does nothing unless `handler` has it.
void release_entry_stub(EntryHandler handler);

}  // namespace jitscope::capture
