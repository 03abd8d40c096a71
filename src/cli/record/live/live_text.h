#pragma once

// Lays out the live table as lines of text, in which the program's control characters are spelled out.

#include <string>
#include <vector>

#include "cli/record/live/live_table.h"

namespace jitscope::cli {

struct LiveState {
  std::string title;
  bool is_wall = false;
  LiveTable::Column order = LiveTable::kSelf;
  bool is_own = false;  // As in LiveTable::hottest.
  std::string warning;  // About the numbers on show, or "".
};

// The lines above the rows. The last of them names the columns.
constexpr size_t kLiveHeadLines = 4;

// Returns the head and at most `limit` rows. The columns are sized for `width`, but no line is cut to it.
std::vector<std::string> live_lines(const LiveTable& table, const LiveState& state, size_t limit,
                                    size_t width);

}  // namespace jitscope::cli
