#pragma once

// Converts a DWARF unwind rule to the simpler rule that a process's sampler uses for generated code. Each
// architecture has its own implementation.

#include "capture/transport/foreign_frame_rules.h"
#include "elf/unwind_table.h"

namespace jitscope::recorder {

// The result has an offset of 0. If the simpler form cannot express `rule`, it follows the frame pointer.
capture::ForeignFrameRules::Rule frame_rule_of(const elf::UnwindRule& rule);

}  // namespace jitscope::recorder
