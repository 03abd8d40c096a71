#pragma once

// Decides what a comparison of profiles measures.

#include "analysis/cpu/comparison.h"
#include "cli/diff/diff.h"

namespace jitscope::cli {

// What is compared.
struct Subject {
  analysis::Compared what;
  const char* kind;
  std::string title;
  std::string unit;
  std::array<const char*, 2> details;  // The names of ChangeRow's.
  analysis::GroupBy by = analysis::GroupBy::function;
  size_t old_runs = 1;
  size_t new_runs = 1;

  bool has_spread() const { return old_runs + new_runs > 2; }
};

bool has_calls(const analysis::Profile& profile);
bool has_allocations(const analysis::Profile& profile);

// The subject that all runs have. Throws Error if one lacks it, or if they measure different things.
Subject common_subject(DiffKind kind, analysis::GroupBy by, const analysis::Runs& runs,
                       std::span<const DiffSide> sides);

// Such as "old.jitscope to new.jitscope".
std::string sides_text(std::span<const DiffSide> sides, size_t old_runs);

}  // namespace jitscope::cli
