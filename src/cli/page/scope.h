#pragma once

// Says what a page is about: which runs, and which part of them.

#include "cli/diff/diff.h"

namespace jitscope::cli {

// The command of the shown profile, or else the files that are added up or compared.
std::string title_of(std::span<const DiffSide> runs, const analysis::Profile& shown, size_t old_runs);

// Nothing for one file, and for the files of one series.
std::optional<std::string> separate_runs_warning(const Inputs& inputs);

// The selection as options, or "" if it keeps everything. It must have times in place of markers.
std::string filter_text(const analysis::Selection& selection);

}  // namespace jitscope::cli
