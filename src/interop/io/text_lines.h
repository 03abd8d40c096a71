#pragma once

// Helpers for the line-based formats: splitting lines, skipping comments, and reporting unreadable lines.

#include <algorithm>
#include <string>
#include <string_view>

#include "analysis/model/profile.h"

namespace jitscope::interop {

std::string_view trimmed(std::string_view text);

// A stack that starts with a private method, as in "#parse;next 3", is not a comment.
bool is_comment(std::string_view line);

// Calls visit(line, number) for each.
template <class Visit>
void for_each_raw_line(std::string_view text, Visit visit) {
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t size =
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    visit(text.substr(0, size), number);
    text.remove_prefix(std::min(size + (text.substr(size, 2) == "\r\n" ? 2 : 1), text.size()));
  }
}

// Likewise for each that is neither blank nor a comment, without the space around it.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for_each_raw_line(text, [&](std::string_view whole, size_t number) {
    if (const std::string_view line = trimmed(whole); !line.empty() && !is_comment(line)) visit(line, number);
  });
}

// Lines of some kind: how many, and the number of the first.
struct LineVote {
  size_t lines = 0;
  size_t first = 0;

  void add(size_t number) {
    if (lines++ == 0) first = number;
  }
};

// Warns of the lines that were `skipped` for lack of what is `wanted`. Throws Error if they are most of the
// file.
void report_skipped(analysis::Profile& profile, const std::string& name, const LineVote& skipped, size_t read,
                    std::string_view wanted);

}  // namespace jitscope::interop
