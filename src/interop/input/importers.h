#pragma once

// The readers for each foreign profile format, and their shared helpers. The input is untrusted, and the
// readers throw Error if it is malformed.

#include <map>
#include <tuple>

#include "interop/input/profile_import.h"
#include "interop/io/text_lines.h"

namespace jitscope::interop {

struct Import {
  const std::string& name;
  const ReadOptions& options;
};

analysis::Profile import_pprof(const Import& import, std::string_view bytes);
analysis::Profile import_perf_script(const Import& import, std::string_view text);
analysis::Profile import_collapsed(const Import& import, std::string_view text);
analysis::Profile import_perf_map(const Import& import, std::string_view text);
analysis::Profile import_jitdump(const Import& import, analysis::ByteSource& source);

bool is_perf_script(std::string_view text);

// Count the lines that each format would accept, which tells the two apart.
LineVote vote_for_collapsed(std::string_view text);
LineVote vote_for_perf_map(std::string_view text);

// A profile without times, of one process that has exited, with one thread.
analysis::Profile start_import(const Import& import, std::string_view format);

// The choice of --sample-index among `names`.
size_t choose_index(const Import& import, std::span<const std::string> names, size_t usual = 0);

// Warns that the other `names` are left out, unless the user has chosen.
void mention_other_measures(const Import& import, analysis::Profile& profile,
                            std::span<const std::string> names);

// Numbers the processes and threads of a file. The first takes the place of the one from start_import.
class ImportedThreads {
 public:
  explicit ImportedThreads(analysis::Profile& profile) : profile_(profile) {}

  analysis::ThreadId of(uint32_t pid, uint32_t tid, std::string_view name,
                        std::string_view process_name = {});

 private:
  analysis::Profile& profile_;
  analysis::Process unnamed_ = profile_.processes[0];
  std::map<uint32_t, analysis::ProcessId> processes_;
  std::map<std::tuple<uint32_t, uint32_t, std::string>, analysis::ThreadId> threads_;
};

// Stands for the code of a binary that has no name. The path may be empty.
analysis::Function unknown_in(const std::string& binary);

// Adds a frame for `function` as the callee of the stack `caller`.
analysis::StackId push_frame(analysis::Profile& profile, analysis::StackId caller,
                             const analysis::Function& function, uint32_t line = 0, bool inlined = false);

// Adds so many bytes, which were allocated at a stack. `objects` is 0 if unknown.
void add_allocated(analysis::Profile& profile, const analysis::Sample& bytes, uint64_t objects,
                   std::string_view type);

// Gives the profile's samples these amounts of its measure, which may be fractions, and drops those with
// none.
void set_amounts(const Import& import, analysis::Profile& profile, std::span<const double> amounts);

void sort_by_time(std::span<analysis::Sample> samples);

// Marks the profile as incomplete, with a warning.
void note_cut(const Import& import, analysis::Profile& profile, std::string_view cause);

// Refuses weights whose sum would not fit, and stacks that are too deep.
void finish_import(const Import& import, const analysis::Profile& profile);

[[noreturn]] void refuse_negative(const Import& import);
[[noreturn]] void refuse_unknown(const std::string& name, std::string_view cause);

}  // namespace jitscope::interop
