#include "interop/io/text_lines.h"

#include <fmt/core.h>

#include "interop/input/importers.h"

namespace jitscope::interop {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\f\x1a";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with("//");
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  const bool is_one_word_and_count =
      line.find_first_not_of(" \t0123456789", word.size()) == std::string_view::npos;
  return word.size() == 1 || word.size() == line.size() || word.ends_with(':') ||
         !(is_one_word_and_count || word.find(';') != std::string_view::npos);
}

void report_skipped(analysis::Profile& profile, const std::string& name, const LineVote& skipped, size_t read,
                    std::string_view wanted) {
  constexpr size_t kFew = 2;  // A title and a footer.
  if (skipped.lines == 0) return;
  const std::string cause = fmt::format("{} line{} without {}, first at line {}", skipped.lines,
                                        skipped.lines == 1 ? "" : "s", wanted, skipped.first);
  if (skipped.lines > read + kFew) refuse_unknown(name, "it has " + cause);
  profile.skipped_lines += skipped.lines;
  profile.add_warning(fmt::format("{}: skipped {}", name, cause));
}

}  // namespace jitscope::interop
