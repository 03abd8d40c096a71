#pragma once

// The readers for each foreign profile format, and their shared helpers. The input is untrusted, and the
// readers throw Error if it is malformed.

#include "interop/input/profile_import.h"
#include "interop/io/text_lines.h"

namespace jitscope::interop {

struct Import {
  const std::string& name;
  const ReadOptions& options;
};

analysis::Profile import_pprof(const Import& import, std::string_view bytes);
analysis::Profile import_v8_json(const Import& import,
                                 std::string_view text);  // .cpuprofile or .heapprofile.
analysis::Profile import_collapsed(const Import& import, std::string_view text);
analysis::Profile import_perf_map(const Import& import, std::string_view text);
analysis::Profile import_jitdump(const Import& import, analysis::ByteSource& source);

// Count the lines that each format would accept, which tells the two apart.
LineVote vote_for_collapsed(std::string_view text);
LineVote vote_for_perf_map(std::string_view text);

// A profile without times, of one process that has exited, with one thread.
analysis::Profile start_import(const Import& import, std::string_view format);

// The choice of --sample-index among `names`.
size_t choose_index(const Import& import, std::span<const std::string> names, size_t usual = 0);

// Adds a frame for `function` as the callee of the stack `caller`.
analysis::StackId push_frame(analysis::Profile& profile, analysis::StackId caller,
                             const analysis::Function& function, uint32_t line = 0, bool inlined = false);

// Adds so many bytes, which were allocated at a stack. `objects` is 0 if unknown.
void add_allocated(analysis::Profile& profile, const analysis::Sample& bytes, uint64_t objects,
                   std::string_view type);

// Refuses weights whose sum would not fit, and stacks that are too deep.
void finish_import(const Import& import, const analysis::Profile& profile);

[[noreturn]] void refuse_unknown(const std::string& name, std::string_view cause);

}  // namespace jitscope::interop
