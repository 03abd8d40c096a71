#include "interop/io/text_lines.h"

#include <fmt/core.h>
#include <iconv.h>

#include "base/error.h"
#include "interop/input/importers.h"

namespace jitscope::interop {

std::string decode_text(std::string bytes, const std::string& name) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  using namespace std::string_view_literals;
  const bool is_utf32 = bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv);
  if (!is_utf32 && !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  const char* encoding = is_utf32 ? "UTF-32" : "UTF-16";
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error(
        fmt::format("{} is in {}, which this system cannot convert: {}", name, encoding, errno_text()));
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (left > 0)
    throw Error(fmt::format("{}, line {}: it is not valid {}", name,
                            std::count(text.begin(), text.end(), '\n') + 1, encoding));
  return text;
}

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
