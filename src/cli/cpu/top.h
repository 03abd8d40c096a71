#pragma once

// The results of `top`, and their text and JSON output.

#include "analysis/cpu/call_tree.h"
#include "analysis/cpu/group_times.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/events/stalls.h"
#include "cli/common/commands.h"

namespace jitscope::cli {

// What `top` has worked out, for either way of showing it.
struct Top {
  const analysis::Profile& profile;
  const ReportOptions& report;
  const TopOptions& options;
  const analysis::Attribution& attribution;
  uint64_t samples = 0;  // The profile's own are condensed.
  Nanos total = 0;
  analysis::Shares<std::string_view> tiers;
  std::vector<analysis::HotSpot> rows;
  std::vector<analysis::TreeNode> tree;  // For --tree and --callers.
  bool is_tree_cut = false;
  bool hides_native = false;                // From the tree.
  std::vector<analysis::GroupTime> groups;  // For --by.
  std::vector<analysis::Stall> stalls;
};

void print_top_json(const Top& top);
void print_top_text(const Top& top);
void print_top_groups(const Top& top);

}  // namespace jitscope::cli
